name: Build report
description: You built a tower, or part of one, or ran dicetower on a real camera. Say what worked and what did not.
title: "Build: "
labels: [build report]
body:
  - type: dropdown
    id: stage
    attributes:
      label: How far did you get?
      options:
        - A laptop, with a webcam or a phone
        - The fit test
        - A Raspberry Pi, wired loose on the table
        - The whole tower
    validations:
      required: true
  - type: textarea
    id: parts
    attributes:
      label: What did you use?
      description: The computer or Pi, the camera, the screen, the printer and the filament. Links to what you bought help.
    validations:
      required: true
  - type: textarea
    id: fits
    attributes:
      label: Which fits needed a change?
      description: For each piece of the fit test that was wrong, give the parameter and the value that mended it.
      placeholder: The button would not go in. BUTTON_THREAD = 12.3 mended it.
  - type: textarea
    id: outcome
    attributes:
      label: What worked, and what did not?
      description: On a Pi, go through "Ten minutes with a first real Pi" in docs/troubleshooting.md. Photos are welcome.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: The doctor's report
      description: >-
        If you have a camera running, run `dicetower doctor --report report`, with `sudo` and `/tmp/report` on a Pi.
        Zip that folder, and drop it here. It holds no names, rolls or passwords, and its video shows only the tray.

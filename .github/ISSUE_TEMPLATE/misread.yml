name: Misread or miscount
description: The tower gave a wrong number, missed or repeated a throw, or keeps asking about a die.
title: "Misread: "
labels: [misread]
body:
  - type: dropdown
    id: fault
    attributes:
      label: What happened?
      options:
        - It gave a wrong number, and did not ask
        - It missed a die or a throw
        - It counted a throw twice, or one that nobody made
        - It asks about a die too often
    validations:
      required: true
  - type: textarea
    id: details
    attributes:
      label: Which dice, and how often?
      description: Say what the dice look like, what they showed, what the tower said, and about how many throws you made.
    validations:
      required: true
  - type: textarea
    id: misreads
    attributes:
      label: The pictures of those dice
      description: >-
        Correct each wrong die at the tower, so that it knows the right value. Then run
        `dicetower history --misreads misreads`, zip that folder, and drop it here. It holds no names and no secret roll.
  - type: textarea
    id: doctor
    attributes:
      label: The doctor's report
      description: >-
        Run `dicetower doctor --report report`, with `sudo` and `/tmp/report` on a Pi, and throw those dice when it says
        so. Zip that folder, and drop it here. If a phone was the camera, add the photo instead.
    validations:
      required: true
  - type: checkboxes
    id: licence
    attributes:
      label: May the pictures be used?
      options:
        - label: The project may publish these pictures, and train and test on them, under its MIT licence.

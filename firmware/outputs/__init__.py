"""The tower's outputs. One line here adds one."""

OUTPUTS = (
    "firmware.outputs.json_lines:JsonLines",
    "firmware.outputs.terminal:Terminal",
    "firmware.outputs.faults:Faults",
    "firmware.outputs.led:RerollLed",
    "firmware.web.output:Web",
    "firmware.remote.output:Remote",
    "firmware.outputs.tray_light:TrayLight",
    "firmware.display.screen:Screen",
    "firmware.display.oled:Oled",
    "firmware.display.sound:Buzzer",
    "firmware.display.sound:Voice",
)

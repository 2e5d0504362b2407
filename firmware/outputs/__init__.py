"""The tower's outputs, and any other part that runs beside the loop. One line here adds one."""

OUTPUTS = (
    "firmware.outputs.json_lines:JsonLines",
    "firmware.outputs.terminal:Terminal",
    "firmware.outputs.faults:Faults",
    "firmware.inputs.keyboard:Keyboard",
    "firmware.outputs.led:RerollLed",
    "firmware.inputs.buttons:Buttons",
    "firmware.web.output:Web",
    "firmware.outputs.tray_light:TrayLight",
    "firmware.board.watchdog:Watchdog",
    "firmware.app.menu:SetupMenu",
    "firmware.activities.teach.tutor:Tutor",
    "firmware.inputs.restore:RestoreListener",
    "firmware.inputs.power:PowerButton",
    "firmware.display.screen:Screen",
    "firmware.display.oled:Oled",
    "firmware.display.sound:Buzzer",
    "firmware.display.sound:Voice",
)

"""The one pin map, shared by the firmware, the settings and the wiring diagram. Numbers are BCM."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PinMap:
    reroll_led: int = 17
    buttons: tuple[int, int, int, int] = (5, 6, 16, 26)
    """Left to right as the players see them. Each closes to ground."""
    tray_light: int = 12
    buzzer: int = 13

    def __post_init__(self) -> None:
        if len(self.buttons) != 4:
            raise ValueError(f"buttons must list four pins, not {len(self.buttons)}")
        taken: dict[int, str] = {}
        for use, pin in self.uses().items():
            if not 2 <= pin <= 27:
                raise ValueError(f"{use} is on GPIO {pin}, but the header's free pins are 2 to 27")
            if pin in taken:
                raise ValueError(f"{taken[pin]} and {use} are both on GPIO {pin}")
            taken[pin] = use

    def uses(self) -> dict[str, int]:
        """Every pin by what it does: reroll_led, button_1 to button_4, tray_light, buzzer."""
        buttons = {f"button_{number}": pin for number, pin in enumerate(self.buttons, 1)}
        return {"reroll_led": self.reroll_led, **buttons, "tray_light": self.tray_light, "buzzer": self.buzzer}

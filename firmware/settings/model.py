"""Every setting, once: its default, its comment in the file, and what it allows."""

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

from engine.check import HouseRules
from engine.rulebook import Rulebook
from firmware.board.pins import PinMap
from firmware.settings.addresses import broker_of, webhook_of

VERSION = 2
MAX_NAME = 40
T = TypeVar("T")


def setting(default: T, comment: str, allowed: Collection[Any] | None = None) -> T:
    """A value must have its default's type and be in `allowed`. For a tuple, that goes for each item."""
    return field(default=default, metadata={"comment": comment, "allowed": allowed})


@dataclass(frozen=True)
class TableSettings:
    check: str = setting("auto", 'The check at the first start. Under "auto", the dice say what each roll is.')
    players: tuple[str, ...] = setting((), 'Names for the player menu, such as ["Ada", "Bo"].')
    difficulty_dice: tuple[str, ...] = setting((), 'Colours, or the names of dice, such as ["red"].')

    def __post_init__(self) -> None:
        if any(len(name) > MAX_NAME for name in self.players):
            raise ValueError(f"each name in players has at most {MAX_NAME} characters")


@dataclass(frozen=True)
class HouseSettings:
    effect_modifier: int = setting(0, "How much an Opportunity's effect helps or hinders a check.", range(11))
    doubles_quality: int = setting(0, "Added to the quality of a two-dice success with doubles.", range(13))
    doubles_text: str = setting("", "A line to show on doubles.")


@dataclass(frozen=True)
class CameraSettings:
    source: str = setting("auto", 'Which camera: "pi", "usb:0", a stream\'s address, or "auto" for whichever is there.')
    mains_hz: int = setting(50, "The mains frequency, so that the room's lights do not band the picture.", (50, 60))


@dataclass(frozen=True)
class PinSettings:
    reroll_led: int = setting(PinMap().reroll_led, "GPIO numbers are BCM.", range(2, 28))
    buttons: tuple[int, ...] = setting(PinMap().buttons, "The four buttons, left to right.", range(2, 28))
    tray_light: int = setting(PinMap().tray_light, "The tray light's MOSFET.", range(2, 28))
    buzzer: int = setting(PinMap().buzzer, "The buzzer's transistor.", range(2, 28))

    def __post_init__(self) -> None:
        PinMap(**vars(self))


@dataclass(frozen=True)
class DisplaySettings:
    enabled: bool = setting(True, "Draw on the attached screen, or in a window on a desktop.")
    rotate: int = setting(0, "Turn the picture clockwise by this many degrees.", (0, 90, 180, 270))
    full_screen: bool = setting(False, "On a desktop, fill the screen.")
    font: str = setting("", "A font file to use instead, for names beyond the Latin, Greek and Cyrillic letters.")
    oled: str = setting(
        "auto",
        'The chip of a 128x64 I2C OLED. "auto" is an sh1106, if one answers on a Pi.',
        ("auto", "off", "sh1106", "ssd1306", "ssd1309"),
    )
    oled_address: int = setting(60, "Its I2C address: 60 is 0x3C.", (60, 61))
    oled_upside_down: bool = setting(False, "Turn the OLED's picture over.")


@dataclass(frozen=True)
class SoundSettings:
    buzzer: bool = setting(False, "Play a cue for each result, Opportunity and ask.")
    speech: bool = setting(False, "Speak results. Needs a speaker and the program espeak-ng.")


@dataclass(frozen=True)
class WebSettings:
    port: int = setting(8011, "The web page's port.", range(1, 65536))
    share: bool = setting(False, "Let other devices on the network open the page.")


# Twelve quick rolls, so that two visitors in three meet a 12. With three rolls, three in four never do.
_HEIST = (
    "d11 easy # Climb the wall",
    "d11 easy # Cross the moat",
    "d11 easy # Find the side door",
    "d11 average # Pick the lock",
    "d11 average # Slip past the guard",
    "d11 average # Quiet the hound",
    "d11 average # Dodge the trap",
    "d11 challenging # Leap the pit",
    "d11 challenging # Answer the riddle",
    "d11 challenging # Open the vault",
    "d11 tough # Steal the dragon's crown",
    "d11 average # Run for it!",
)
_DUEL = (
    "any vs adept # Charm the innkeeper",
    "any vs adept # Track the thief",
    "any vs adept # Leap the chasm",
    "any vs adept # Brew the potion",
    "any vs adept +1 # Outwit the wizard",
)


@dataclass(frozen=True)
class ConventionSettings:
    enabled: bool = setting(False, "Teach strangers, reset between visitors and lock the settings.")
    idle_seconds: int = setting(45, "How long a visitor may pause before the tower resets.", range(5, 3601))
    title: str = setting("", "The booth's name, for the idle screen and the page of rules.")
    d11_challenge: tuple[str, ...] = setting(
        _HEIST, "A scene: each roll is a check and, after #, its story. Changed, it replaces the tower's own scenes."
    )
    two_dice_challenge: tuple[str, ...] = setting(_DUEL, "Likewise. With no rolls, there is no such challenge.")
    rules_url: str = setting("", "An address for the code that visitors take home, in place of the tower's own page.")

    def __post_init__(self) -> None:
        if self.rules_url and not re.fullmatch(r"https?://[!-~]+", self.rules_url):
            raise ValueError("rules_url must start with http:// or https://, and have no spaces or accents")


@dataclass(frozen=True)
class LogSettings:
    picture_megabytes: int = setting(200, "Past this, the oldest pictures of dice go. Results stay.", range(100_001))


@dataclass(frozen=True)
class TowerSettings:
    name: str = setting("", "What the hall's board and Discord call this tower.")

    def __post_init__(self) -> None:
        if len(self.name) > MAX_NAME:
            raise ValueError(f"name has at most {MAX_NAME} characters")


@dataclass(frozen=True)
class DiscordSettings:
    webhook: str = setting("", "A channel's webhook address, to send each roll there. Keep it secret.")

    def __post_init__(self) -> None:
        if self.webhook:
            webhook_of(self.webhook)


@dataclass(frozen=True)
class MqttSettings:
    url: str = setting("", 'The broker of a hall of towers, such as "mqtt://192.168.1.10".')
    certificate: str = setting("", "For an mqtts broker with a self-signed certificate: the path of a copy of it.")

    def __post_init__(self) -> None:
        if self.url and not broker_of(self.url).tls and self.certificate:
            raise ValueError("certificate is only for a url that starts with mqtts://")
        if self.certificate and not re.match(r"\W*[/\\~]|\W*[A-Za-z]:", self.certificate):
            raise ValueError("certificate must be a whole path, such as /home/pi/hall.crt")


@dataclass(frozen=True)
class Settings:
    """Each field is a [section] of the file."""

    table: TableSettings = field(default_factory=TableSettings)
    house: HouseSettings = field(default_factory=HouseSettings)
    camera: CameraSettings = field(default_factory=CameraSettings)
    pins: PinSettings = field(default_factory=PinSettings)
    display: DisplaySettings = field(default_factory=DisplaySettings)
    sound: SoundSettings = field(default_factory=SoundSettings)
    web: WebSettings = field(default_factory=WebSettings)
    convention: ConventionSettings = field(default_factory=ConventionSettings)
    log: LogSettings = field(default_factory=LogSettings)
    tower: TowerSettings = field(default_factory=TowerSettings)
    discord: DiscordSettings = field(default_factory=DiscordSettings)
    mqtt: MqttSettings = field(default_factory=MqttSettings)
    scenes: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """More scenes for the booth's d11 challenge, by title."""
    presets: Mapping[str, str] = field(default_factory=dict)
    characters: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    owners: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Each player's dice, by colour or by name."""

    def with_names_of(self, other: "Settings") -> "Settings":
        """Returns these settings with the presets, characters, owners and difficulty dice of `other`."""
        named = replace(self, presets=other.presets, characters=other.characters)
        return named.with_dice(other.table.difficulty_dice, other.owners)

    def with_dice(self, difficulty: Iterable[str], owners: Mapping[str, tuple[str, ...]]) -> "Settings":
        return replace(self, table=replace(self.table, difficulty_dice=tuple(difficulty)), owners=dict(owners))

    @cached_property
    def rulebook(self) -> Rulebook:
        return Rulebook(HouseRules(**vars(self.house)), self.presets, self.characters)

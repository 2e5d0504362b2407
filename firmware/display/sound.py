"""Optional buzzer cues and spoken results. They follow the public view, so a secret roll makes no sound."""

import shutil
import subprocess
import time
from abc import abstractmethod
from collections.abc import Callable

from engine.outcome import Tone
from firmware.outputs.output import Output, Unavailable
from firmware.outputs.tower import Tower
from firmware.table.view import Phase, View

Tune = tuple[tuple[str, float], ...]
"""Notes, each with its length in seconds."""

REROLL: Tune = (("C5", 0.08), ("E5", 0.08), ("G5", 0.08), ("C6", 0.08), ("G5", 0.08), ("C6", 0.3))
ASK: Tune = (("A5", 0.07), ("F5", 0.07), ("A5", 0.07), ("F5", 0.07))
RESULTS: dict[Tone, Tune] = {
    Tone.CRITICAL: (("G5", 0.07), ("G5", 0.07), ("C6", 0.12), ("E6", 0.12), ("G6", 0.4)),
    Tone.SUCCESS: (("G5", 0.1), ("C6", 0.22)),
    Tone.PARTIAL: (("G5", 0.1), ("A5", 0.22)),
    Tone.FAILURE: (("E5", 0.14), ("B4", 0.3)),
    Tone.FUMBLE: (("E5", 0.14), ("D5", 0.14), ("C5", 0.14), ("A4", 0.4)),
    Tone.NEUTRAL: (("G5", 0.1),),
}
_VOICE = "espeak-ng"


class Cue(Output):
    """Sounds once for each result, ask and reroll. One that is overtaken is skipped, never played late."""

    _announced: object = None

    def show(self, view: View) -> None:
        news = (view.phase, view.dice, view.ask, view.result and view.result.roll)
        if view.phase in (Phase.READY, Phase.WAITING):
            self._announced = None
        elif view.phase in (Phase.REROLL, Phase.ASK, Phase.RESULT) and news != self._announced:
            self._announced = news
            self.announce(view)

    @abstractmethod
    def announce(self, view: View) -> None: ...


class Buzzer(Cue):
    def __init__(self, tower: Tower, sleep: Callable[[float], None] = time.sleep) -> None:
        super().__init__(tower)
        if not (tower.settings.sound.buzzer and tower.pins):
            raise Unavailable
        from gpiozero import TonalBuzzer

        self._buzzer = TonalBuzzer(tower.settings.pins.buzzer, mid_tone="A5", pin_factory=tower.pins)
        self._sleep = sleep

    def announce(self, view: View) -> None:
        if view.phase is Phase.RESULT and view.result:
            tune = RESULTS[view.result.tone]
        else:
            tune = REROLL if view.phase is Phase.REROLL else ASK
        for note, seconds in tune:
            self._buzzer.play(note)
            self._sleep(seconds)
        self._buzzer.stop()
        self._buzzer.pwm_device.off()  # lgpio leaves the pin as the last pulse had it

    def close(self) -> None:
        self._buzzer.close()


class Voice(Cue):
    def __init__(self, tower: Tower) -> None:
        super().__init__(tower)
        if not tower.settings.sound.speech:
            raise Unavailable
        if not shutil.which(_VOICE):
            raise Unavailable(f"Spoken results need the program {_VOICE}. Install it: sudo apt install {_VOICE}")

    def announce(self, view: View) -> None:
        if view.phase is Phase.RESULT and view.result:
            words = view.result.summary
        elif view.phase is Phase.ASK and view.ask:
            words = f"{view.ask.text}. {view.ask.question or view.prompt}"
        else:
            words = f"{view.again.headline}! {view.prompt}" if view.again else view.prompt
        self.tower.fault("speech", None if _speak(words) else "Speech failed. Check the speaker.")


def _speak(words: str) -> bool:
    # On stdin, a player's name can never be taken for an option.
    try:
        done = subprocess.run([_VOICE, "--stdin"], input=words.encode(), capture_output=True, timeout=20, check=True)
    except (OSError, subprocess.SubprocessError):
        return False
    # With no sound card it still exits with 0.
    return not any(line.startswith(b"error:") for line in done.stderr.splitlines())

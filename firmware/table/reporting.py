"""Makes one public roll of the secret rolls that another program asked for, with the total that it worked out."""

from collections import OrderedDict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from firmware.records.log.records import RollRecord, Status, Use
from firmware.table import commands
from firmware.table.commands import Refused
from firmware.table.context import Context
from firmware.table.game import Game
from firmware.table.ledger import Ledger
from firmware.table.roll import Roll

_KEPT_REPORTS = 500


class Reports:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._became: OrderedDict[str, RollRecord] = OrderedDict()
        """The public roll that each of the latest reported ones went into, by uid."""

    def sources(self, report: commands.ReportTotal, owner: str) -> list[RollRecord]:
        """The owner's secret rolls that it names. One that has been reported already no longer stands."""
        records = [self._context.log.find(roll, owner) for roll in dict.fromkeys(report.rolls)]
        if not records or not all(each and each.secret_of == owner for each in records):
            raise Refused("There is no such secret roll to reveal.")
        return list(filter(None, records))

    def merge(self, sources: Sequence[RollRecord], check: str, game: Game) -> RollRecord | None:
        """The new roll, to be revealed. None if every source has been reported already, as when a reply was lost.

        A roll that has gained a die since its report, such as a second d20, takes the place of the earlier one.
        """
        if all(each.status is not Status.STANDING for each in sources):
            return None
        dice = [die for each in sources for die in each.played]
        asked = self._context.rulebook.parse_plain(check).for_dice([die.kind for die in dice])
        keyed = (replace(die, slot=slot.key, use=Use.COUNTED) for die, slot in zip(dice, asked.slots({}), strict=True))
        ledger = Ledger(self._context, sources[0].secret_of, [])
        ledger.follow(Roll(0, asked, sources[0].player, dice=tuple(keyed)), Status.CORRECTED)
        record = replace(ledger.records[0], secret_of=None)
        for source in sources:
            self._withdraw(self._became.pop(source.uid, None), game)
            self._context.log.update(replace(source, status=Status.CORRECTED))
            self._became[source.uid] = record
        while len(self._became) > _KEPT_REPORTS:
            self._became.popitem(last=False)
        return record

    def public_roll(self, source: RollRecord) -> int | None:
        return record.id if (record := self._became.get(source.uid)) else None

    def _withdraw(self, earlier: RollRecord | None, game: Game) -> None:
        stored = earlier and self._context.log.find(earlier.id)
        if earlier and stored and stored.uid == earlier.uid:
            with suppress(Refused):  # It has been voided already.
                game.obey(commands.OnRoll(earlier.id, commands.Void()))

from firmware.outputs.led import RerollLed
from firmware.table.commands import Correct
from firmware.table.view import Choice
from firmware.table.view_commands import Offer


def push(table, pin, seconds=0.1):
    table.tower.pins.pin(pin).drive_low()
    table.wait(seconds).tower.pins.pin(pin).drive_high()
    return table.wait()


def test_the_led_follows_the_chain_and_corrections(tables):
    table = tables("d11", "[pins]\nreroll_led = 22")
    table.attach(RerollLed)
    pin = table.tower.pins.pin(22)
    steps = [lambda: table.throw("d12=12"), lambda: table.throw("d12=2"), lambda: table.send(Correct(1, 12))]
    assert [step() and pin.state for step in steps] == [1, 0, 1]


def test_a_button_does_what_its_label_says(tables):
    table = tables("d11").throw("cocked d12=7")
    table.buttons()
    assert table.view.buttons[1].label == "It is 7"
    assert push(table, 6).view.result is None, "too soon after the throw to be meant for it"
    assert push(table.wait(0.5), 6).view.result.number == 7


def test_a_double_press_confirms_one_die(tables):
    table = tables("2d6").throw("cocked d6=3", "cocked d6=4").wait(1)
    table.buttons()
    push(push(table, 6).wait(0.2), 6)
    assert [die.use for die in table.view.dice] == ["counted", "unsure"]


def test_a_hold_is_not_a_press_and_a_stuck_button_is_neither(tables):
    holds = []
    table = tables("d11")
    table.send(Offer(Choice("Off", table.delegated(lambda: holds.append(1))), held_button=3))
    table.buttons()
    assert (push(table, 26, seconds=4).view.menu, holds) == (None, [1])
    assert (push(table, 26, seconds=60).view.menu, holds) == (None, [1])
    assert table.said("notice")[0]["text"] == "Button 4 is stuck down."

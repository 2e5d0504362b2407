"""The tracker's tuning numbers, step by step. The fitted weights are in `costs.json`.

Unless it says otherwise, a distance is in die widths and an area in die widths squared.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class FrameTuning:
    shortest_step: float = 1 / 45  # seconds; a faster camera's extra frames are skipped
    gap_seconds: float = 0.1  # what a gap counts as, whatever the camera's clock did in it
    blind_seconds: float = 0.21  # a die that moves this soon after a gap was already moving
    longest_repeat: float = 0.21  # seconds for which a video may repeat a frame in mid-movement
    repeat_memory: float = 1  # seconds for which more repeats are expected after one
    brisk_area: float = 0.6  # this much change between two frames is brisk movement


@dataclass(frozen=True)
class BackgroundTuning:
    pixels: int = 160 * 120  # the size of the segmenter's picture
    noise: int = 9  # grey levels by which a pixel may differ and be the same
    slack: float = 0.08  # the same, as a share of its brightness
    black_level: int = 8  # added to both sides of a ratio of brightness, since a ratio of near blacks means nothing
    least_gain: float = 0.015  # a smaller change of light is not followed
    shadow: float = 3.2  # light changes a pixel's brightness by at most this factor
    tint_noise: float = 7  # and its tint by at most this many grey levels
    tint_slack: float = 0.08  # plus this share of its brightness
    unlit: int = 24  # a picture with nothing brighter is dark
    switched: float = 2  # the light has gone off or come on if it changes by this factor
    learning_rate: float = 1.3  # the share of a change that the model takes in each second
    with_shadow: float = 2.6  # the width that is absorbed round a die that has been accounted for
    bare_place: float = 1.2  # the width that is absorbed where a die has gone


@dataclass(frozen=True)
class SceneTuning:
    first_die_pixels: int = 11  # a die's width in the segmenter's picture, until one has been read
    large_die_pixels: int = 22  # the segmenter may mark a wider die several times
    die_sizes: int = 7  # the usual size is the median of this many dice
    no_die: float = 0.3  # below this chance the segmenter has seen no die
    stirred_pixels: int = 2  # the segmenter rests unless more pixels than this have changed
    watchful_seconds: float = 0.5  # it also runs for this long after a hand or a rolling die
    shadow_seconds: float = 0.3  # for this long after a hand, mere change may be its shadow
    in_view: float = 0.1  # a place is in view while a hand covers less of it
    faintest_die: float = 0.1  # a place is bare below this chance, or below half of what its die had


@dataclass(frozen=True)
class HandTuning:
    least_step: float = 0.1  # a hand that moves less is still
    steps: int = 600  # how many of its moves are remembered
    cover_after: float = 2.5  # seconds after which a still hand joins the background, as a mat must
    longest_hold: float = 120  # seconds for which it may then be hiding dice
    moves_off: float = 0.05  # a cover is a hand again once it has bared this share of its place
    gone_seconds: float = 0.3  # after a hand has been gone this long, the background is known to hold none
    uncovered_seconds: float = 1.5  # how long a place counts as just uncovered
    uncovered_share: float = 0.3
    skin: tuple[tuple[int, int, int], tuple[int, int, int]] = ((20, 131, 70), (255, 185, 133))  # in YCrCb
    skin_tint: int = 14  # how far one hand's Cr and Cb lie from their medians
    skin_shade: float = 0.6  # and its darkest part, as a share of its median brightness
    least_skin: float = 0.15  # a cover with a smaller share of skin is no bare hand
    least_palm: float = 1.5  # a smaller area of hand holds no die
    grip: float = 2.2  # a hand within a square this wide may be holding the die
    cup_area: float = 3.5  # this much of a cup shows round the fingers that hold it
    cup_seconds: float = 0.25  # a finger on it may be the last thing over a die for this long


@dataclass(frozen=True)
class CameraTuning:
    corners: int = 40  # how many of the background's corners are followed
    least_spread: float = 2.5  # corners closer together than this may all be on one die
    most_zoom: float = 1.25
    most_agree: float = 0.6  # with this share of corners agreeing, any gain in likeness confirms a move
    slight_gain: float = 0.98
    clear_gain: float = 0.6  # otherwise the move must cut the changed pixels to this share
    lost_share: float = 0.7  # the camera is lost if this share of corners changed and no move explains it
    knock: float = 0.03  # a move this large in one frame is a knock
    carried: float = 0.4  # the camera is carried if it travels this far, besides its largest jolt
    window_seconds: float = 0.45  # within this long
    carried_seconds: float = 0.5  # and it stays carried for this long


@dataclass(frozen=True)
class TemplateTuning:
    same: float = 0.88  # the correlation from which a die lies as it did
    altered: float = 0.04  # a die is read again if the correlation falls by this much
    same_if_blurred: float = 0.73
    blurred: float = 0.7  # a template is blurred once its marks fade to this share
    similar: float = 0.6  # below this correlation it is another picture
    comparable: float = 0.8  # from this correlation a small move can be measured
    teeter: float = 0.03  # how far a die at rest may seem to move at first
    tremor: float = 0.09  # and later, under a camera that will not keep still
    twitch_degrees: float = 2
    grain: float = 1.0  # grey levels; templates that differ by less are the same, even if they show nothing


@dataclass(frozen=True)
class TrajectoryTuning:
    longest_gap: float = 0.45  # seconds for which a rolling die may go unseen
    memory: float = 1.0  # seconds for which a trajectory outlasts its last step
    fastest: float = 40  # dice a second
    dearest_link: float = 9  # a sighting that costs more to link starts a new trajectory
    cost_per_second: float = 5
    momentum: float = 0.6  # the share of its last step that a die is expected to repeat
    kept_steps: int = 30  # at each end of a long trajectory
    by_hand: float = 2  # a hand within a square this wide may be pushing the die
    reach: float = 1.3  # how far from a trajectory's end its die may come to rest
    flight: float = 1.5  # a die is thrown once it is seen in three frames and has moved this far
    rolled: float = 0.5  # a thing that has moved less only moves on the spot
    restless_after: float = 2.5  # seconds after which such a thing is no longer waited for
    longest_spin: float = 60  # the same, for a die that rolled there
    one_die: float = 1.0  # two trajectories that never part by more are marks on one die
    after_knock: float = 1  # seconds after a knock to the camera in which flights are not counted
    behind: float = 1.5  # a flight that ends this near a die may have ended behind it


@dataclass(frozen=True)
class RestTuning:
    after_flight: float = 0.055  # seconds of stillness that make a rest: two frames at 30 a second
    unannounced: float = 0.09  # three frames, for a die that was not seen rolling
    first_pause: float = 0.12  # seconds after a die is found in which it may be teetering
    fast_frame: float = 0.06  # teetering shows only if frames are at most this many seconds apart
    search_every: float = 1.0  # seconds between runs of the finder when nothing prompts one
    search_in_play: float = 0.3  # the same, while a throw is open
    doubt_after: float = 0.3  # seconds of rest after which an unsure die is reported
    most_readings: int = 4
    surroundings: float = 1.8  # the width round a die in which a hand is looked for
    in_hand: float = 0.6  # the share of those that a hand may take up for the die to be tracked
    against_hand: float = 0.35  # for it to be read if it flew
    by_hand: float = 0.1  # for it to be read otherwise
    one_die: float = 0.6  # marks nearer together than this may be on one die
    parts: float = 0.85  # the same, for a large die
    same_box: float = 0.35  # boxes that differ by less, in place and size together, are one
    sizes: tuple[float, float] = (0.55, 2)  # the smallest and largest die, against the usual one
    awaited: float = 0.15  # the novelty from which a throw waits for a candidate
    new: float = 0.3  # the novelty from which it has plainly just come
    spinning: float = 0.3  # the correlation between frames from which a moving thing may be spinning on the spot
    unchanged: float = 0.2  # a large thing is the tray itself if less of it has changed
    sets_size: float = 0.5  # a reading this confident shows how large dice are


@dataclass(frozen=True)
class TrackTuning:
    follow_every: float = 1.0  # seconds between looks at a die near which nothing stirs
    hand_reach: float = 3  # a hand within a square this wide may have taken the die
    hand_speed: float = 20  # that width grows by this much for each second between frames
    covered: float = 0.15  # a hand over this share of a die is touching it
    in_play_seconds: float = 0.07  # a die left in play if another rolled this shortly before
    passed_over: float = 0.75  # a rolling die this near has passed over it
    clear: float = 1.5  # it is read again once none is this near
    unseen_below: float = 0.1  # the segmenter never saw a die to which it gave a lower chance
    replaced: float = 0.25  # a new die this near a missing one has taken its place
    may_be_two: float = 0.1  # a reading less clear than this may be of two dice that touch
    forget_frames: int = 5  # a die that is gone is forgotten after this many frames with nowhere that it could be
    forget_seconds: float = 10
    most_missing: int = 30
    departed: int = 30  # how many dice that have left the tray are remembered


@dataclass(frozen=True)
class ChangeTuning:
    pixels: int = 400 * 300  # the size at which the tray is compared
    every: float = 1.0  # seconds between comparisons while no throw is open
    glow: int = 25  # grey levels of any colour that a die may reflect into its own shadow
    glow_beside: int = 40  # the same, right beside it
    shadow_reach: float = 0.5  # how far round its box that is
    penumbra: int = 3  # a shadow takes more pixels than this to reach its depth
    faintest_mark: int = 12  # grey levels by which a new stroke stands out from a plain floor
    new_scene: float = 0.35  # pictures cannot be compared if more than this share has changed
    margin: float = 0.04  # a die explains the change in its box, and this far round it
    corner: float = 0.5  # less this share of each half side at the corners
    hand_margin: float = 1.0
    joined: float = 0.25  # changed pixels this near each other are one patch
    least_area: float = 0.02  # the smallest patch that may be a die: one pip of a black die on black
    least_beside: float = 0.06  # the same, next to a die whose box may be too tight
    beside: float = 1.1
    widths: tuple[float, float] = (0.14, 2.2)  # a patch's narrowest and widest extent
    sharper: float = 1.5  # a die that came has this much more detail than what it covers


@dataclass(frozen=True)
class AssociationTuning:
    close: float = 4.0  # a rival assignment that costs less than this much more is too likely to ignore
    close_swap: float = 5.5  # the same, if it only swaps a new die for an old one, which one press settles
    miscount: float = 3.0  # the log odds against a throw of more or fewer dice than the table waits for
    set_down: float = 3.25  # the log of how much rarer a die is carried back at a table than in the fit
    second_die: float = 1.0  # the log odds against a missing die that may be two having been two
    legible: float = 0.3  # a reading this confident is of a die
    buried_seconds: float = 1  # a die that lands this soon after another was hidden there may lie on it
    most_answers: int = 3


@dataclass(frozen=True)
class ThrowTuning:
    late_dice: float = 1.0  # seconds for which a throw stays open after its last die has landed
    spin_unseen: float = 0.45  # seconds for which a die that spins on the spot may hardly change the picture
    picture: float = 1.5  # the width of the picture that is kept of a die that has since been taken


FRAMES = FrameTuning()
BACKGROUND = BackgroundTuning()
SCENE = SceneTuning()
HANDS = HandTuning()
CAMERA = CameraTuning()
TEMPLATE = TemplateTuning()
TRAJECTORY = TrajectoryTuning()
REST = RestTuning()
TRACK = TrackTuning()
CHANGE = ChangeTuning()
ASSOCIATION = AssociationTuning()
THROW = ThrowTuning()

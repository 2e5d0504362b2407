"""Ray traces convex things on a floor, with soft shadows, reflections and refraction.

Numba compiles it. The world's z points down into the floor, which is z = 0. Colours are linear: the square of what a
picture stores.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numba
import numpy as np

from vision.die import Array

MOST_FACES, MOST_THINGS, LAMPS = 26, 20, 3
INK_SIDE, FLOOR_SIDE = 96, 256
_SUBPIXELS = ((0.3, 0.28), (0.7, 0.72))
SAMPLES = len(_SUBPIXELS)
NOTHING, FLOOR = -2, -1


def _record(**fields: int | tuple[int, ...]) -> np.dtype:
    return np.dtype([(name, np.float64, shape or ()) for name, shape in fields.items()], align=True)


BODY = _record(
    faces=0,
    planes=(MOST_FACES, 3),  # the inside is where planes @ point <= 1
    to_ink=(MOST_FACES, 2, 4),  # from a point to the pixels of its face's ink
    inks=MOST_FACES,
    ink_colours=(MOST_FACES, 3),
    sharpness=0,
    ball=0,
    reach=0,
    colour=3,
    accent=3,
    fleck=3,
    grain=3,
    swirl=0,
    marbling=0,
    speckle=0,
    speckle_grain=0,
    speckle_from=0,
    glitter=0,
    sheen=0,  # pearl's white highlights
    layers=3,  # across these, the colour runs from the accent through the body's to the fleck's
    foil=0,
    foil_grain=0,
    foil_from=0,
    print=0,  # the floor picture that shows in the resin
    printed=0,
    trim=3,
    trim_metal=0,
    tarnish=0,
    metal=0,
    clarity=0,
    haze=0,
    gloss=0,
    roughness=0,
    engraving=0,
    dish=0,  # moulded faces sink a little as they cool, which bends glints into arcs
    ink_shine=0,
    wear=0,
    recess=0,  # sunken ink is hidden where the cosine of the view is below this
)
THING = _record(body=0, centre=3, inward=(3, 3), reach=0, seed=0)  # `inward` takes the world's axes to the body's
VIEW = _record(
    things=0,
    eye=3,
    axes=(3, 3),
    focal=0,
    focus=0,
    aperture=0,
    floor=0,
    to_floor=(2, 3),
    floor_gloss=0,
    lamps=(LAMPS, 3),
    lamp_sizes=LAMPS,  # radians
    lamp_colours=(LAMPS, 3),
    sky=3,
    window=3,  # the way in which the sky is brighter
    shadows=0,
    exposure=0,
)

Vector: TypeAlias = tuple[float, float, float]
_NOISE = np.random.default_rng(0).normal(0, 1.5, (32, 32, 32))
_SPHERE = np.array(
    [
        (ring * math.cos(turn), ring * math.sin(turn), z)
        for z in (np.arange(32) + 0.5) / 16 - 1
        for ring in [math.sqrt(1 - z * z)]
        for turn in np.arange(32) * math.tau / 32
    ]
).reshape(32, 32, 3)
# Without reference counts on every row of an array, it is 1.4 times as fast. So nothing in here may allocate.
_compiled: Callable[[Any], Any] = numba.njit(fastmath=True, error_model="numpy", forceinline=True, _nrt=False)


@_compiled
def _vector(a: Array) -> Vector:
    return a[0], a[1], a[2]


@_compiled
def _dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@_compiled
def _scaled(a: Vector, k: float) -> Vector:
    return a[0] * k, a[1] * k, a[2] * k


@_compiled
def _plus(a: Vector, b: Vector, k: float) -> Vector:
    return a[0] + b[0] * k, a[1] + b[1] * k, a[2] + b[2] * k


@_compiled
def _times(a: Vector, b: Vector) -> Vector:
    return a[0] * b[0], a[1] * b[1], a[2] * b[2]


@_compiled
def _mixed(a: Vector, b: Vector, share: float) -> Vector:
    return _plus(_scaled(a, 1 - share), b, share)


@_compiled
def _unit(a: Vector) -> Vector:
    return _scaled(a, 1 / math.sqrt(_dot(a, a) + 1e-18))


@_compiled
def _into(matrix: Array, a: Vector) -> Vector:
    return _dot(_vector(matrix[0]), a), _dot(_vector(matrix[1]), a), _dot(_vector(matrix[2]), a)


@_compiled
def _out_of(matrix: Array, a: Vector) -> Vector:
    return _plus(_plus(_scaled(_vector(matrix[0]), a[0]), _vector(matrix[1]), a[1]), _vector(matrix[2]), a[2])


@_compiled
def _ramp(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0.0), 1.0)


@_compiled
def _on_sphere(u: float, v: float) -> Vector:
    i, j = int(u * 32) & 31, int(v * 32) & 31
    return _SPHERE[i, j, 0], _SPHERE[i, j, 1], _SPHERE[i, j, 2]


@_compiled
def _noise(volume: Array, p: Vector) -> float:
    x, y, z = p[0] + 4096, p[1] + 4096, p[2] + 4096
    i, j, k = int(x), int(y), int(z)
    x, y, z = x - i, y - j, z - k
    total = 0.0
    for a in range(2):
        for b in range(2):
            row = volume[(i + a) & 31, (j + b) & 31]
            total += (x if a else 1 - x) * (y if b else 1 - y) * (row[k & 31] * (1 - z) + row[(k + 1) & 31] * z)
    return total


@_compiled
def _texel(picture: Array, x: float, y: float, channel: int) -> float:
    last = picture.shape[0] - 1.001
    x, y = min(max(x, 0.0), last), min(max(y, 0.0), last)
    i, j = int(x), int(y)
    upper = picture[j, i, channel] * (1 - x + i) + picture[j, i + 1, channel] * (x - i)
    lower = picture[j + 1, i, channel] * (1 - x + i) + picture[j + 1, i + 1, channel] * (x - i)
    return (upper * (1 - y + j) + lower * (y - j)) / 255


@_compiled
def _floor_colour(view: Any, floors: Array, p: Vector) -> Vector:
    x, y = _dot(_vector(view.to_floor[0]), (p[0], p[1], 1.0)), _dot(_vector(view.to_floor[1]), (p[0], p[1], 1.0))
    return _tiled(floors[int(view.floor)], x, y)


@_compiled
def _tiled(picture: Array, x: float, y: float) -> Vector:
    """A floor's picture, mirrored at its edges so that it has no seams."""
    x, y = x / (2 * FLOOR_SIDE), y / (2 * FLOOR_SIDE)
    x, y = abs(x - np.floor(x) - 0.5) * 2 * FLOOR_SIDE, abs(y - np.floor(y) - 0.5) * 2 * FLOOR_SIDE
    colour = _texel(picture, x, y, 0), _texel(picture, x, y, 1), _texel(picture, x, y, 2)
    return _times(colour, colour)


@_compiled
def _span(body: Any, start: Vector, way: Vector) -> tuple[float, float]:
    """Where a ray enters and leaves a body with sharp edges."""
    square, middle = _dot(way, way), -_dot(start, way)
    chord = middle * middle - square * (_dot(start, start) - body.reach * body.reach)
    if chord < 0:
        return 1.0, 0.0
    near, far = (middle - math.sqrt(chord)) / square, (middle + math.sqrt(chord)) / square
    for face in range(int(body.faces)):
        plane = _vector(body.planes[face])
        speed, gap = _dot(plane, way), 1 - _dot(plane, start)
        if speed < 0:
            near = max(near, gap / speed)
        else:
            far = min(far, gap / (speed + 1e-12))
    return near, far


@_compiled
def _surface(body: Any, p: Vector) -> tuple[float, Vector, int]:
    """How far outside the rounded body a point is, the gradient of that, and the nearest face."""
    radius = math.sqrt(_dot(p, p))
    total = math.exp(min(3 * body.sharpness * (radius / body.ball - 1), 50.0))
    gradient, best, nearest = _scaled(p, 3 * total / (radius * body.ball)), -1e9, 0
    for face in range(int(body.faces)):
        plane = _vector(body.planes[face])
        height = (_dot(plane, p) - 1) * body.sharpness
        if height > best:
            best, nearest = height, face
        if height > -9:
            weight = math.exp(min(height, 50.0))
            total, gradient = total + weight, _plus(gradient, plane, weight)
    total += 1e-30
    return math.log(total) / body.sharpness, _scaled(gradient, 1 / total), nearest


@_compiled
def _hit(view: Any, things: Array, bodies: Array, start: Vector, way: Vector, skip: int, exact: bool) -> Any:
    """The first thing that a ray meets, and how far along. Only an `exact` ray sees rounded edges."""
    found, travel = (FLOOR, -start[2] / way[2]) if way[2] > 1e-6 else (NOTHING, 1e9)
    for index in range(int(view.things)):
        thing = things[index]
        offset = _plus(start, _vector(thing.centre), -1.0)
        if index == skip or _dot(offset, offset) - min(_dot(offset, way), 0.0) ** 2 > thing.reach * thing.reach:
            continue
        body, origin, heading = bodies[int(thing.body)], _into(thing.inward, offset), _into(thing.inward, way)
        near, far = _span(body, origin, heading)
        for _ in range(8 if exact else 0):  # Newton's method, which cannot overshoot a convex body
            if near >= far:
                break
            outside, gradient, _face = _surface(body, _plus(origin, heading, near))
            if outside < 0.002:
                break
            near -= outside / min(_dot(gradient, heading), -1e-9)
        if near < far and far > 1e-3 and near < travel:
            found, travel = index, max(near, 0.0)
    return found, travel


@_compiled
def _sky(view: Any, way: Vector) -> Vector:
    return _scaled(_vector(view.sky), max(1 + _dot(_vector(view.window), way), 0.0))


@_compiled
def _seen(view: Any, things: Array, bodies: Array, floors: Array, start: Vector, way: Vector, skip: int) -> Vector:
    return _seen_under(view, things, bodies, floors, (start, way, skip), _sky(view, way))


@_compiled
def _seen_under(view: Any, things: Array, bodies: Array, floors: Array, ray: Any, sky: Vector) -> Vector:
    """Roughly the light that comes from one way. The lamps are scaled to light the open floor at 1."""
    start, way, skip = ray
    found, travel = _hit(view, things, bodies, start, way, skip, False)
    if found == NOTHING:
        return sky
    if found != FLOOR:
        body = bodies[int(things[found].body)]
        return _mixed(sky, _scaled(_vector(body.colour), 0.3 + 0.4 * body.clarity), view.shadows)
    p = _plus(start, way, travel)
    shaded = _hit(view, things, bodies, p, _unit(_plus(_vector(view.lamps[0]), p, -1.0)), NOTHING, False)[0] >= 0
    return _scaled(_floor_colour(view, floors, p), 0.1 + 0.6 * view.sky[1] if shaded else 0.9)


@_compiled
def _lit(view: Any, things: Array, bodies: Array, floors: Array, p: Vector, normal: Vector, skip: int, ray: Any) -> Any:
    """The light that falls on a point, and the lamps as a mirror there shows them."""
    mirrored, roughness, u, v = ray
    scattered = (p, _unit(_plus(normal, _on_sphere(u, v), 0.999)), skip)
    light = _seen_under(
        view, things, bodies, floors, scattered, _sky(view, _scaled(normal, 2 / 3))
    )  # its mean: no grain
    glare, jitter = (0.0, 0.0, 0.0), _on_sphere(v, u)
    for lamp in range(LAMPS):
        colour, size = _vector(view.lamp_colours[lamp]), view.lamp_sizes[lamp]
        if colour[1] <= 0:
            continue
        towards = _unit(_plus(_vector(view.lamps[lamp]), p, -1.0))
        way = _unit(_plus(towards, jitter, size))
        if _dot(way, normal) <= 0:
            continue
        blocker = _hit(view, things, bodies, p, way, skip, False)[0]
        if blocker >= 0:
            body = bodies[int(things[blocker].body)]
            passes = _scaled(_vector(body.colour), body.clarity * 0.6)
            colour = _times(colour, _mixed((1.0, 1.0, 1.0), passes, view.shadows))
        light = _plus(light, colour, _dot(way, normal))
        spread = size * size + roughness * roughness
        away = 2 * (1 - _dot(mirrored, towards)) / spread
        glare = _plus(glare, colour, 1 / (spread * (1 + away * away * (1 + away))))
    return light, glare


@_compiled
def _resin(body: Any, floors: Array, volume: Array, p: Vector, seed: float) -> Vector:
    q = _plus(_times(p, _vector(body.grain)), (seed, seed, seed), 1.0)
    swirl = _noise(volume, q)
    swirl = 0.8 * swirl + 0.45 * _noise(volume, _plus(_scaled(q, 2.3), (swirl, swirl, swirl), 0.7))
    colour, layer = _vector(body.colour), _dot(_vector(body.layers), p)
    if layer != 0:
        colour = _mixed(
            colour, _vector(body.accent if layer < 0 else body.fleck), _ramp(abs(layer + swirl / 9), 0.4, 0.7)
        )
    if body.printed > 0:
        picture = _tiled(floors[int(body.print)], (p[0] + 0.6 * p[2]) * 60 + seed * 9, (p[1] - 0.6 * p[2]) * 60)
        colour = _mixed(colour, picture, body.printed)
    colour = _mixed(_scaled(colour, math.exp(swirl * body.swirl)), (0.9, 0.9, 0.9), _ramp(swirl, 0.1, 1.7) * body.sheen)
    if body.marbling > 0:
        colour = _mixed(colour, _vector(body.accent), _ramp(math.sin(swirl * body.marbling), -0.1, 0.8))
    if body.speckle + body.glitter > 0:
        q = _plus((seed, 0.0, 0.0), (p[0] + 0.4 * p[1], p[1] + 0.4 * p[2], p[2] - 0.4 * p[0]), body.speckle_grain)
        speck, start = _noise(volume, q), body.speckle_from
        colour = _mixed(colour, _vector(body.accent), _ramp(speck, start, start + 0.6) * body.speckle)
        colour = _mixed(colour, _vector(body.fleck), _ramp(-speck, start, start + 0.6) * body.speckle)
        colour = _plus(colour, _vector(body.fleck), _ramp(speck, start + 0.4, start + 1.5) * body.glitter)
    if body.foil > 0:
        q = _plus((0.0, 0.0, seed), (p[0] + 0.7 * p[2], p[1] - 0.5 * p[0], p[2] + 0.3 * p[1]), body.foil_grain)
        flake, hue = _ramp(_noise(volume, q), body.foil_from, body.foil_from + 0.15), swirl * 2 + q[0]
        shimmer = _plus((0.55, 0.55, 0.55), (math.sin(hue), math.sin(hue + 2.1), math.sin(hue + 4.2)), 0.45)
        colour = _mixed(colour, _times(_mixed(_vector(body.fleck), shimmer, body.foil), shimmer), flake)
    return colour


@_compiled
def _on_face(body: Any, face: int, p: Vector) -> tuple[float, float]:
    to_ink = body.to_ink[face]
    return _dot(_vector(to_ink[0]), p) + to_ink[0, 3], _dot(_vector(to_ink[1]), p) + to_ink[1, 3]


@_compiled
def _refracted(way: Vector, normal: Vector, ratio: float) -> tuple[Vector, bool]:
    """The ray beyond a surface whose normal opposes it, or its reflection if it cannot pass."""
    cosine = -_dot(way, normal)
    square = 1 - ratio * ratio * (1 - cosine * cosine)
    if square < 0:
        return _plus(way, normal, 2 * cosine), False
    return _plus(_scaled(way, ratio), normal, ratio * cosine - math.sqrt(square)), True


@_compiled
def _through(view: Any, things: Array, bodies: Array, inks: Array, floors: Array, index: int, ray: Any) -> Vector:
    """What shows through a clear die: the backs of its other faces, and what lies beyond them."""
    thing = things[index]
    body, (p, way, outer) = bodies[int(thing.body)], ray
    tint = (math.sqrt(body.colour[0]), math.sqrt(body.colour[1]), math.sqrt(body.colour[2]))
    colour, left = (0.0, 0.0, 0.0), tint
    for _ in range(3):
        travel, face = 9.0, 0
        for each in range(int(body.faces)):
            speed = _dot(_vector(body.planes[each]), way)
            if speed > 1e-6 and (1 - _dot(_vector(body.planes[each]), p)) / speed < travel:
                travel, face = (1 - _dot(_vector(body.planes[each]), p)) / speed, each
        p, left = _plus(p, way, travel), _times(left, _mixed((1.0, 1.0, 1.0), tint, min(travel, 1.0)))
        x, y = _on_face(body, face, p)
        ink = _texel(inks[int(body.inks[face])], x, y, 0)
        colour, left = _plus(colour, _times(left, _vector(body.ink_colours[face])), ink * 0.6), _scaled(left, 1 - ink)
        way, escaped = _refracted(way, _scaled(_unit(_vector(body.planes[face])), -1.0), 1.5)
        if escaped:
            beyond = _seen(view, things, bodies, floors, outer, _unit(_out_of(thing.inward, way)), index)
            return _plus(colour, _times(left, beyond), 1.3)
    return _plus(colour, left, 0.4)


@_compiled
def _shade(view: Any, things: Array, bodies: Array, inks: Array, floors: Array, volume: Array, ray: Any) -> Vector:
    """The colour of a thing where a ray meets it."""
    index, p, way, u, v = ray
    thing = things[index]
    body, local = bodies[int(thing.body)], _into(thing.inward, _plus(p, _vector(thing.centre), -1.0))
    _, gradient, face = _surface(body, local)
    (x, y), picture, smooth = _on_face(body, face, local), inks[int(body.inks[face])], _unit(gradient)
    ink, depth = _texel(picture, x, y, 0), _texel(picture, x, y, 1)
    # The walls of engraved marks catch light like any other slope.
    bumpy = _plus(smooth, _unit(_vector(body.to_ink[face, 0])), (_texel(picture, x + 1, y, 1) - depth) * body.engraving)
    bumpy = _plus(bumpy, _unit(_vector(body.to_ink[face, 1])), (_texel(picture, x, y + 1, 1) - depth) * body.engraving)
    across = _plus(local, smooth, -_dot(local, smooth))
    sinking = body.dish * (1 + 0.5 * _noise(volume, _plus((0.0, thing.seed, 0.0), local, 2.5)))
    normal = _unit(_out_of(thing.inward, _plus(bumpy, across, -sinking)))
    if body.recess > 0:
        ink *= _ramp(-_dot(_unit(_into(thing.inward, way)), smooth), body.recess - 0.15, body.recess + 0.15)
    if body.wear > 0:
        ink *= 1 - body.wear * _ramp(_noise(volume, _plus((thing.seed, 0.0, 0.0), local, 7.0)), -0.3, 1.0)
    cosine = min(max(-_dot(way, normal), 0.0), 1.0)
    mirrored = _plus(way, normal, 2 * cosine)
    light, glare = _lit(view, things, bodies, floors, p, normal, index, (mirrored, body.roughness, u, v))
    resin, trim, metal = _resin(body, floors, volume, local, thing.seed), 0.0, body.metal
    if body.tarnish > 0:  # it is ornate
        trim, dulled = _texel(picture, x, y, 2), 1 - _texel(picture, x, y, 3) * body.tarnish
        resin, metal = (
            _scaled(_mixed(resin, _vector(body.trim), trim), dulled),
            metal + (body.trim_metal - metal) * trim,
        )
    colour = _times(resin, light)
    if body.clarity > 0:
        inward = _refracted(_unit(_into(thing.inward, way)), smooth, 1 / 1.5)[0]
        inner = (_scaled(local, 0.999), _unit(_plus(inward, _on_sphere(v, u), body.haze)), p)
        colour = _mixed(colour, _through(view, things, bodies, inks, floors, index, inner), body.clarity * (1 - trim))
    room = _seen(view, things, bodies, floors, p, _unit(_plus(mirrored, _on_sphere(u, v), body.roughness)), index)
    room = _scaled(room, math.exp(0.7 * _noise(volume, _plus((thing.seed, 0.0, 0.0), mirrored, 3.0))))
    glare = _scaled(glare, 1 / (1 + glare[1] * 0.02))
    mirror = _plus(room, glare, 1.0)
    colour = _mixed(colour, _times(resin, _plus(room, glare, 0.25 / (1 + glare[1] * 0.1))), metal)
    paint = _times(_vector(body.ink_colours[face]), _mixed(light, _plus(room, glare, 0.1), body.ink_shine))
    fresnel = body.gloss * (0.04 + 0.6 * (1 - cosine) ** 5) * (1 - 0.75 * ink)
    return _plus(_mixed(colour, paint, ink), mirror, fresnel)


@_compiled
def _chances(number: int, sample: int) -> tuple[float, float]:
    """Two numbers from 0 to 1, spread evenly over a pixel's samples."""
    scramble = (number * 747796405 + 2891336453) & 0xFFFFFFF
    scramble = ((scramble ^ scramble >> 13) * 277803737) & 0xFFFFFFFF
    v = sample * 0.618034 + (scramble >> 16 & 255) / 256
    return (sample + (scramble >> 8 & 255) / 256) / SAMPLES, v - int(v)


@_compiled
def _light_floor(view: Any, things: Array, bodies: Array, floors: Array, lighting: Array) -> None:
    """The light on the floor and the reflections in it. Both are soft, so one cell serves four pixels."""
    cells, eye = len(lighting), _vector(view.eye)
    for number in range(cells * cells):
        row, column = number // cells, number % cells
        way = _unit(_out_of(view.axes, (2 * column + 1.0 - cells, 2 * row + 1.0 - cells, view.focal)))
        p, mirrored = _plus(eye, way, -eye[2] / max(way[2], 1e-3)), (way[0], way[1], -way[2])
        light = image = (0.0, 0.0, 0.0)
        for sample in range(SAMPLES):
            u, v = _chances(number, sample)
            lit, glare = _lit(view, things, bodies, floors, p, (0.0, 0.0, -1.0), NOTHING, (mirrored, 0.3, u, v))
            light = _plus(light, lit, 1 / SAMPLES)
            if view.floor_gloss > 0:
                seen = _seen(view, things, bodies, floors, p, _unit(_plus(mirrored, _on_sphere(u, v), 0.06)), NOTHING)
                image = _plus(image, _plus(seen, glare, 0.3), view.floor_gloss / SAMPLES)
        for channel in range(3):
            lighting[row, column, channel], lighting[row, column, channel + 3] = light[channel], image[channel]


@_compiled
def _between_cells(lighting: Array, row: int, column: int, first: int) -> Vector:
    """Three channels of the floor's lighting at a pixel."""
    last, total = len(lighting) - 1, (0.0, 0.0, 0.0)
    for down in range(2):
        for across in range(2):
            y, x = min(max(row // 2 + down * (row % 2 * 2 - 1), 0), last), column // 2 + across * (column % 2 * 2 - 1)
            cell = lighting[y, min(max(x, 0), last)]
            total = _plus(
                total, (cell[first], cell[first + 1], cell[first + 2]), (3 - 2 * down) * (3 - 2 * across) / 16
            )
    return total


@numba.njit(fastmath=True, error_model="numpy", _nrt=False)
def _picture(view: Any, things: Array, stock: Any, lighting: Array, picture: Array, owners: Array) -> None:
    bodies, inks, floors, volume = stock
    _light_floor(view, things, bodies, floors, lighting)
    side, eye = len(picture), _vector(view.eye)
    for number in range(side * side):
        row, column = number // side, number % side
        total = floor = (0.0, 0.0, 0.0)
        has_floor = False
        for sample in range(SAMPLES):
            u, v = _chances(number, sample)
            x, y = column + _SUBPIXELS[sample][0] - side / 2, row + _SUBPIXELS[sample][1] - side / 2
            target = _plus(eye, _out_of(view.axes, (x, y, view.focal)), view.focus / view.focal)
            start = _plus(eye, _on_sphere(v, u), view.aperture if sample else 0.0)
            way = _unit(_plus(target, start, -1.0))
            found, travel = _hit(view, things, bodies, start, way, NOTHING, True)
            p = _plus(start, way, travel)
            if found == FLOOR and not has_floor:
                floor = _times(_floor_colour(view, floors, p), _between_cells(lighting, row, column, 0))
                floor, has_floor = _plus(floor, _between_cells(lighting, row, column, 3), 1.0), True
            if found >= 0:
                colour = _shade(view, things, bodies, inks, floors, volume, (found, p, way, u, v))
            else:
                colour = floor if found == FLOOR else _sky(view, way)
            total = _plus(total, colour, view.exposure / SAMPLES)
            if not sample:
                owners[row, column] = found
        for channel in range(3):
            picture[row, column, channel] = int(min(math.sqrt(max(total[channel], 0.0)), 1.0) * 255 + 0.5)


def trace(views: Array, things: Array, bodies: Array, inks: Array, floors: Array, side: int) -> tuple[Array, Array]:
    """A square picture for each view, and which of its things shows at each pixel."""
    pictures, owners = np.empty((len(views), side, side, 3), np.uint8), np.empty((len(views), side, side), np.int8)
    lighting = np.empty((side // 2, side // 2, 6))
    for view, laid, picture, owner in zip(views, things, pictures, owners, strict=True):
        _picture(view, laid, (bodies, inks, floors, _NOISE), lighting, picture, owner)
    return pictures, owners

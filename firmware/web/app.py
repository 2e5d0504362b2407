"""The FastAPI application: every route, behind the guard."""

from importlib.metadata import version

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from engine.text import CheckError
from firmware.records.history.choosing import ChoiceError
from firmware.records.log.schema import LogError
from firmware.table.commands import MovedOn, NotYours, Refused, TooLate
from firmware.web.foundry import routes as foundry
from firmware.web.guard import Guard
from firmware.web.routes import activities, booth, characters, discord, pages, phones, photo, play, records, watch
from firmware.web.site import Site

_ABOUT = """Anyone who can reach the tower may read. A write needs `Authorization: Bearer TOKEN` from `POST /api/pair`,
and answers 401 without it. An error is `{"detail": "a message for people"}`; 409 means that the table refused."""
_STATUS: dict[type[Exception], int] = {NotYours: 403, MovedOn: 412, TooLate: 408, ChoiceError: 422}


def create_app(site: Site) -> FastAPI:
    # FastAPI's own documentation pages load from the internet, so they are off.
    app = FastAPI(title="dicetower", version=version("dicetower"), description=_ABOUT, docs_url=None, redoc_url=None)
    app.state.site = site
    for routes in (watch, play, photo, characters, phones, records, activities, booth, discord, foundry, pages):
        app.include_router(routes.router)
    app.include_router(pages.look)
    app.mount("/static", pages.static_files)
    app.add_middleware(
        Guard,
        pairings=site.control.pairings,
        clock=site.tower.clock.monotonic,
        turn_of=lambda phone: site.tower.view_for(phone.id).turn,
    )

    @app.exception_handler(Refused)
    @app.exception_handler(CheckError)
    @app.exception_handler(ChoiceError)
    async def refused(request: Request, error: Exception) -> JSONResponse:
        return JSONResponse({"detail": str(error)}, _STATUS.get(type(error), 409))

    @app.exception_handler(LogError)
    async def unreadable_log(request: Request, error: LogError) -> JSONResponse:
        return JSONResponse({"detail": "The roll log cannot be read. Try again after the next roll."}, 503)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> JSONResponse:
        first = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(str, first['loc']))}: {first['msg']}"}, 422)

    return app

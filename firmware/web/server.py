"""uvicorn, with bounds on connections. Importing this takes half a second, so only the server's thread does."""

import asyncio
import socket
from collections.abc import Callable
from threading import Event as Flag

import uvicorn
from starlette.types import ASGIApp
from uvicorn.protocols.http.h11_impl import H11Protocol

from firmware.web import limits
from firmware.web.app import create_app
from firmware.web.network import is_loopback
from firmware.web.site import Site

_LAST_WORDS_SECONDS = 1


class _BoundedConnection(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self.address = self.client[0] if self.client else ""
        neighbours = sum(isinstance(each, type(self)) and each.address == self.address for each in self.connections)
        greedy = neighbours > limits.CONNECTIONS_PER_ADDRESS and not is_loopback(self.address)
        if greedy or len(self.connections) > limits.CONNECTIONS:
            transport.abort()
        self._expect_request()

    def on_response_complete(self) -> None:
        self._expect_request()
        super().on_response_complete()

    def _expect_request(self) -> None:
        """Drops the connection unless a whole request arrives in time. uvicorn alone would wait for ever."""
        self.loop.call_later(limits.REQUEST_SECONDS, self._drop_if_still_on, self.cycle)

    def _drop_if_still_on(self, cycle: object) -> None:
        if self.cycle is cycle:
            self.transport.abort()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, stopping: Flag, before_shutdown: Callable[[], None]) -> None:
        super().__init__(config)
        self._stopping = stopping
        self._before_shutdown = before_shutdown

    async def on_tick(self, counter: int) -> bool:
        return await super().on_tick(counter) or self._stopping.is_set()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._before_shutdown()
        asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, self._hang_up)
        await super().shutdown(sockets)

    def _hang_up(self) -> None:
        self.force_exit = True
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def serve(listener: socket.socket, make_site: Callable[[], Site], stopping: Flag) -> None:
    """Answer on the socket until `stopping` is set, and then close it."""

    async def main() -> None:
        with make_site() as site:
            await serve_app(create_app(site), listener, stopping, site.streams.close)

    asyncio.run(main())


async def serve_app(app: ASGIApp, listener: socket.socket, stopping: Flag, end_streams: Callable[[], None]) -> None:
    config = uvicorn.Config(
        app,
        http=_BoundedConnection,
        ws="none",
        lifespan="off",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        proxy_headers=False,
        backlog=limits.CONNECTIONS,
        h11_max_incomplete_event_size=limits.HEAD_BYTES,
    )
    await _Server(config, stopping, end_streams).serve([listener])

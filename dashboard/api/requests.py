"""What the routes share: the caller's farm, ids, and bodies that are files."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import IO, Annotated

from fastapi import Depends, Query, Request
from pydantic import BaseModel, Field
from starlette.concurrency import run_in_threadpool

from core.errors import InputError, StoreError
from core.position import Position, PositionSource
from core.season import Season
from earleaf.access import Access, open_farm
from earleaf.placing import checked_position
from earleaf.seasons import seasons

Id = Annotated[int, Field(ge=1, lt=2**31)]
Accuracy = Annotated[float, Field(gt=0, le=1e7, description="The GPS error, in metres.")]
StopKey = Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{8,64}$")]

FILE_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}


class Problem(BaseModel):
    detail: str


def _farm(
    request: Request,
    farm: Annotated[Id | None, Query(description="Default: your first farm.")] = None,
) -> Access:
    return open_farm(request.app.state.store, request.state.account, farm)


OnFarm = Annotated[Access, Depends(_farm)]


def _season(
    access: OnFarm,
    season: Annotated[
        int | None, Query(description="The year in which it starts. Default: the latest.")
    ] = None,
) -> Season:
    return seasons(access, season).shown


InSeason = Annotated[Season, Depends(_season)]


def position(
    latitude: float | None,
    longitude: float | None,
    source: PositionSource,
    accuracy_m: float | None,
) -> Position | None:
    if latitude is None and longitude is None:
        return None
    if latitude is None or longitude is None:
        raise InputError("A position needs both a latitude and a longitude.")
    return checked_position(latitude, longitude, source, accuracy_m)


@asynccontextmanager
async def received(
    request: Request, access: Access, check: Callable[[bytes, int], None]
) -> AsyncIterator[IO[bytes]]:
    """The body, streamed to disk. `check` sees its first bytes and its size, and may refuse it."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InputError("Send the file itself as the body (curl --data-binary), not as a form.")
    announced, start, size = int(request.headers.get("content-length", 0)), b"", 0
    with access.store.files.scratch() as file:
        async for chunk in request.stream():
            start, size = (start + chunk[:4])[:4], size + len(chunk)
            if len(start) == 4:
                check(start, max(size, announced))
            try:
                await run_in_threadpool(file.write, chunk)
            except OSError as error:
                raise StoreError(f"The file could not be stored: {error.strerror}.") from error
        file.seek(0)
        yield file

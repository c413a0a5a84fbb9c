"""A Spark DataFrame as an engine. Every call here exists in Spark Connect too."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import pandas  # noqa: F401  Spark's Arrow functions need it.
import pyarrow as pa

from hantei.engines import Frames, T

_SCHEMA = "key long, payload binary"
_FRAME_BYTES = 1 << 24


def _packets(packets: Iterable[tuple[int, bytes]]) -> Any:
    pairs = list(packets)
    keys, payloads = (
        pa.array([key for key, _ in pairs], pa.int64()),
        pa.array([p for _, p in pairs], pa.binary()),
    )
    return pa.record_batch([keys, payloads], names=["key", "payload"])


def _frames(batches: Iterator[Any]) -> Frames:
    """Spark's batches are small. Larger ones sort and shuffle quicker."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + batch.nbytes) >= _FRAME_BYTES:
            yield pa.Table.from_batches(held)
            held, size = [], 0
    if held:
        yield pa.Table.from_batches(held)


class Adapter:
    def __init__(self, frame: Any) -> None:
        self.frame = frame.to_spark() if hasattr(type(frame), "to_spark") else frame
        self.columns = list(self.frame.columns)

    def _selected(self, columns: Sequence[str]) -> Any:
        selected = self.frame.select(*("`{}`".format(name.replace("`", "``")) for name in columns))
        for field in selected.schema:
            if type(field.dataType).__name__ == "VectorUDT":  # What Spark ML's models write.
                from pyspark.ml.functions import vector_to_array

                selected = selected.withColumn(
                    field.name, vector_to_array(selected[f"`{field.name}`"])
                )
        return selected

    def collect(self, columns: Sequence[str], reduce: Callable[[Frames], T]) -> list[T]:
        def run(batches: Iterator[Any]) -> Iterator[Any]:
            yield _packets([(0, pickle.dumps(reduce(_frames(batches))))])

        return [
            pickle.loads(row.payload)
            for row in self._selected(columns).mapInArrow(run, _SCHEMA).collect()
        ]

    def shuffle(
        self,
        columns: Sequence[str],
        emit: Callable[[Frames], Iterable[tuple[int, bytes]]],
        reduce: Callable[[int, list[bytes]], T],
        keys: int,
    ) -> list[T]:
        def send(batches: Iterator[Any]) -> Iterator[Any]:
            return (_packets([packet]) for packet in emit(_frames(batches)))

        def receive(group):  # type: ignore[no-untyped-def]  # Spark would try to read type hints.
            result = reduce(group["key"][0].as_py(), group["payload"].to_pylist())
            return pa.Table.from_batches([_packets([(0, pickle.dumps(result))])])

        sent = self._selected(columns).mapInArrow(send, _SCHEMA).repartition(keys, "key")
        return [
            pickle.loads(row.payload)
            for row in sent.groupBy("key").applyInArrow(receive, _SCHEMA).collect()
        ]

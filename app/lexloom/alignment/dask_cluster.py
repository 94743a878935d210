"""Shard processing on a Dask cluster. Shards stay in worker memory between EM iterations."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

lazy import distributed

from lexloom.alignment.extras import build_missing_extra_error
from lexloom.common.errors import UserError
from lexloom.numeric.kernel import iter_parallel

TIMEOUT_SECONDS = 20


class ClusterError(UserError):
    """The cluster is unreachable, incompatible or has failed."""


@dataclass(frozen=True)
class _OpaquePayload:
    """Prevents Dask from traversing tuples and interpreting them as tasks."""

    content: Any


class DaskCluster:
    """Data is submitted as tasks, not by `scatter`, so the scheduler can recompute it after a worker failure."""

    def __init__(self, client: Any, loaders: Sequence[Callable[[], object]]) -> None:
        self._client, self._loaders = client, loaders
        self._shard_futures: dict[int, Any] = {}

    def map_shards(
        self, function: Callable[..., Any], model: object, compute_extra_argument: Callable[[Any], object] | None
    ) -> Iterator[Any]:
        thread_counts = self._client.nthreads()
        workers = sorted(thread_counts)
        model_future = self._submit_data(model)

        def run_shard(shard_index: int) -> Any:
            # Without a placement hint, the scheduler assigns every shard to the worker that holds the model.
            placement = (
                {"workers": [workers[shard_index % len(workers)]], "allow_other_workers": True} if workers else {}
            )
            if shard_index not in self._shard_futures:
                self._shard_futures[shard_index] = self._submit_data(self._loaders[shard_index](), **placement)
            extra_arguments = (
                [self._submit_data(compute_extra_argument(self._loaders[shard_index]()), **placement)]
                if compute_extra_argument
                else []
            )
            future = self._client.submit(
                _call_with_payloads,
                function,
                self._shard_futures[shard_index],
                model_future,
                *extra_arguments,
                pure=False,
                **placement,
            )
            return self._wait_for_result(future).content

        return iter_parallel(run_shard, range(len(self._loaders)), 2 * sum(thread_counts.values()) or 1)

    def _submit_data(self, value: object, **placement: object) -> Any:
        return self._client.submit(_forward_payload, _OpaquePayload(value), pure=False, **placement)

    def _wait_for_result(self, future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=TIMEOUT_SECONDS)
            except TimeoutError:
                _wait_for_worker(self._client)
            except (CancelledError, distributed.KilledWorker) as error:
                raise ClusterError(f"A cluster task failed: {error}") from error


@contextmanager
def open_cluster(address: str, loaders: Sequence[Callable[[], object]]) -> Iterator[DaskCluster]:
    try:
        client_class = distributed.Client
    except ImportError:
        raise build_missing_extra_error("A cluster", "cluster") from None
    try:
        client = client_class(address, timeout=TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ClusterError(f"No Dask scheduler answers at {address} ({error}).") from None
    warnings.filterwarnings("ignore", "Sending large graph", UserWarning)
    with client:
        _wait_for_worker(client)
        _check_worker_versions(client)
        yield DaskCluster(client, loaders)


def _wait_for_worker(client: Any) -> None:
    try:
        client.wait_for_workers(1, timeout=TIMEOUT_SECONDS)
    except TimeoutError:
        raise ClusterError(f"The Dask scheduler at {client.scheduler.address} has no workers.") from None


def _check_worker_versions(client: Any) -> None:
    # A nested function is pickled by value, so it also runs on a worker without Lexloom.
    def get_installed_version() -> str:
        from importlib.metadata import distributions
        from importlib.util import find_spec

        if not find_spec("lexloom"):
            return "a release without the package lexloom, or none"
        return next((distribution.version for distribution in distributions(name="lexloom")), "none")

    for worker, worker_version in client.run(get_installed_version, on_error="ignore").items():
        if worker_version != get_installed_version():
            raise ClusterError(
                f"The worker at {worker} needs Lexloom {get_installed_version()}, but has {worker_version}."
            )


def _forward_payload(payload: _OpaquePayload) -> _OpaquePayload:
    return payload


def _call_with_payloads(function: Callable[..., Any], *payloads: _OpaquePayload) -> _OpaquePayload:
    return _OpaquePayload(function(*(payload.content for payload in payloads)))

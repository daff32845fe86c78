"""~/init, ~/remove and ~/reset."""

import traceback
from collections.abc import Callable
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.node import Node
from rclpy.task import Future
from std_srvs.srv import Trigger

from segtrack_ros.core.errors import InputError
from segtrack_ros.node.marks.requests import read_request
from segtrack_ros.node.marks.targets import Targets
from segtrack_ros.node.worker import Worker
from segtrack_ros.srv import InitTarget, RemoveTarget


class Services:
    """The callbacks are coroutines, so images are still read while the tracking thread works on an answer.

    `worker` gives that thread, or None while the node is not active.
    """

    def __init__(self, node: Node, worker: Callable[[], Worker | None]) -> None:
        self._node, self._worker = node, worker
        group = ReentrantCallbackGroup()
        node.create_service(InitTarget, "~/init", self._init, callback_group=group)
        node.create_service(RemoveTarget, "~/remove", self._remove, callback_group=group)
        node.create_service(Trigger, "~/reset", self._reset, callback_group=group)

    async def _init(self, request: Any, response: Any) -> Any:
        worker = self._worker()

        def add(targets: Targets) -> str:
            assert worker is not None
            response.id, outcome = targets.add(read_request(request, targets.current), worker.inbox.newest_stamp)
            return outcome

        return await self._answer("init", add, response)

    async def _remove(self, request: Any, response: Any) -> Any:
        def remove(targets: Targets) -> str:
            targets.remove(request.id)
            return f"object {request.id} was removed"

        return await self._answer("remove", remove, response)

    async def _reset(self, _request: Any, response: Any) -> Any:
        def reset(targets: Targets) -> str:
            targets.reset()
            return "all objects were removed"

        return await self._answer("reset", reset, response)

    async def _answer(self, name: str, change: Callable[[Targets], str], response: Any) -> Any:
        logger = self._node.get_logger()
        try:
            response.message = await self._on_worker(change)
            response.success = True
            logger.info(f"{name}: {response.message}")
        except InputError as error:
            response.message = str(error)
            logger.warning(f"{name} refused: {error}")
        except Exception as error:
            response.message = f"internal error: {error!r}"
            logger.error(f"{name} failed: {traceback.format_exc()}")
        return response

    async def _on_worker(self, change: Callable[[Targets], str]) -> str:
        worker, executor = self._worker(), self._node.executor
        if worker is None:
            raise InputError("the node is not active")
        done = Future(executor=executor)

        def resume(_: object) -> None:
            done.set_result(None)
            executor.wake()

        outcome = worker.submit(change)
        outcome.add_done_callback(resume)
        await done
        return outcome.result()

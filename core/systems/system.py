"""A system: a version put together and ready to run."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from .. import limits
from ..display import progress_bar
from ..engine.budget import Budget
from ..engine.pipeline import Pipeline
from ..engine.runner import Runner
from ..errors import InputError, check_known
from ..files.fields import check_field_names
from ..models.client import Model
from ..models.providers import PROVIDERS
from ..models.weights import is_embedded
from ..progress import OnDownload
from ..strategies import STRATEGIES, strategy_of
from ..strategies.setup import Setup, prompts_for
from ..strategies.strategy import ToolStrategy
from ..strategies.toolbox import Toolbox
from ..tasks import TASKS, LoadedTaskName, task_of
from ..tasks.task import Task
from ..tools.function import Tool
from ..trace import Trace
from ..version import Version
from .code_digest import code_digest
from .own import AT_ONCE, OwnCode, OwnSystem
from .own_feedback import feedback_of
from .own_task import with_own_code
from .service import Service

Connect = Callable[[str, str], Model]  # a model from its name and base URL


class System:
    """Answers inputs as a version says. It never sees a reference."""

    def __init__(
        self,
        version: Version,
        *,
        tools: Iterable[Callable[..., object] | Tool] = (),
        function: OwnCode | None = None,
        connect: Connect | None = None,
        task: type[Task] | None = None,
        feedback: Callable[..., object] | None = None,
    ) -> None:
        """`tools` join those that the version names.

        `function` stands in for its strategy, `task` for its task, `feedback` for the task's own.
        """
        version = with_own_code(version, task, feedback)
        check_version(version, function, feedback)
        connect = connect or (lambda name, url: Model(name, base_url=url))
        writer = connect(version.model, version.base_url)
        critic = writer
        if version.critic_model or version.critic_base_url:
            name = version.critic_model or version.model
            critic = connect(name, version.critic_base_url or shared_url(name, version))
        work = task_of(version)(version)
        seen = feedback_of(work, feedback, dict.fromkeys(version.fields))
        self.setup = Setup(version, work, prompts_for(version), writer, critic, seen)
        self.toolbox: Toolbox | None = None
        self.own = None if function is None else OwnSystem(function)
        self._tools, self._feedback = tuple(tools), feedback
        self._unused_fields = ""
        self.pipeline: Pipeline
        if self.own:
            self.pipeline = self.own.pipeline(Budget())
        else:
            strategy = STRATEGIES[version.strategy](self.setup, self._tools)
            self.pipeline = strategy.pipeline()
            if isinstance(strategy, ToolStrategy):
                self.toolbox = strategy.toolbox

    @property
    def version(self) -> Version:
        """What a run records: the models really used, and the prompts in full."""
        setup, version = self.setup, self.setup.version
        if self.own:
            return self.own.described(version)
        used = {n: setup.prompts.texts[n] for n in strategy_of(version).prompts_used(version)}
        return replace(
            version,
            model=setup.writer.name,
            critic_model=setup.critic.name if version.critic_model else "",
            prompts={**used, **version.prompts},
            tools=tuple(self.toolbox.tools) if self.toolbox else version.tools,
        )

    @property
    def code(self) -> str:
        """A digest of the user's Python code in it, or nothing if there is none."""
        task = task_of(self.setup.version) if self.setup.version.has_own_task else None
        own = self.own.code if self.own and not isinstance(self.own.code, Service) else None
        parts = [part for part in (own, task, self._feedback, *self._tools) if part is not None]
        return code_digest(*parts) if parts else ""

    @property
    def concurrency(self) -> int:
        """How many cases to run at once, unless told otherwise."""
        return AT_ONCE if self.own else self.setup.writer.concurrency

    @property
    def notice(self) -> str:
        """What a user should know of how it ran, such as that another model had to be used."""
        if self.own:
            return self.own.notice
        return self.setup.writer.notice or self.setup.critic.notice or self._unused_fields

    def check_fields(self, names: Collection[str]) -> None:
        """Refuse a case's fields if they do not fit, before any call is spent."""
        version = self.setup.version
        check_field_names(names)
        if missing := [name for name in version.fields if name not in names]:
            raise InputError(f'There is no field "{missing[0]}". Name its column as a field.')
        if self.own:
            return self.own.check(names)
        used = strategy_of(version).prompts_used(version)
        unused = self.setup.prompts.unused(version.fields, used, version.system)
        if unused and self._feedback is None:
            self._unused_fields = f"No prompt holds {{{unused[0]}}}, so the model does not see it."
        return None

    def prepare(self, on_progress: OnDownload | None = None) -> None:
        """Download the models if need be, and settle which they are."""
        if not self.own:
            self.setup.writer.prepare(on_progress)
            self.setup.critic.prepare(on_progress)

    def runner(self, **options: Any) -> Runner:
        """A runner for this system. The options are `Runner`'s."""
        limit = self.setup.version.max_steps if self.toolbox else limits.PASSES
        runner = Runner(self.pipeline, limit, **options)
        if self.own:
            runner.pipeline = self.own.pipeline(runner.budget, runner.repeat)
        elif runner.fields or self.setup.version.fields:
            runner.pipeline = self._pipeline_with(runner.fields)
        return runner

    def run(self, input: str, **fields: Any) -> Trace:
        """Run one input to its end. A notebook shows which step it has reached."""
        with progress_bar() as bar:
            runner = self.runner(fields=fields, on_node=lambda node: bar(f"Now: {node}", 0, None))
            return runner.run(input)

    def _pipeline_with(self, fields: Mapping[str, Any]) -> Pipeline:
        """The strategy's pipeline, with one case's fields in its prompts and its feedback."""
        self.check_fields(fields)
        setup, prompts = self.setup, self.setup.prompts.with_fields(fields)
        version = replace(setup.version, system=prompts.filled(setup.version.system))
        feedback = feedback_of(setup.task, self._feedback, fields)
        setup = replace(setup, version=version, prompts=prompts, feedback=feedback)
        return STRATEGIES[version.strategy](setup, self._tools).pipeline()


def shared_url(model: str, version: Version) -> str:
    """A critic or judge with a bare name is on the same server as the version's model."""
    has_own_address = is_embedded(model) or model.partition(":")[0] in PROVIDERS
    return "" if has_own_address and model != version.model else version.base_url


def check_version(
    version: Version,
    function: OwnCode | None,
    feedback: Callable[..., object] | None = None,
) -> None:
    """Refuse an unknown task or strategy, and Python code that is named but was not supplied."""
    has_task = isinstance(version.task, LoadedTaskName)
    for named, supplied in (
        (version.function, function),
        (version.feedback_function, feedback),
        (version.task if version.has_own_task else "", has_task or None),
    ):
        if named and supplied is None:
            raise InputError(
                f"This version runs the Python function {named}, which a page or an "
                "upload may not do. Run it with `redraft eval`, or from the library."
            )
    if version.url and version.function:
        raise InputError("A version is a function or a service, not both. Leave one out.")
    if (version.body or version.answer or version.headers) and not version.url:
        raise InputError("A body, an answer's path and headers belong to a service. Give its URL.")
    if version.url and function is None:  # it would send this computer's keys to that address
        raise InputError(
            f"This version calls the service at {version.url}, which only the owner of the "
            "workspace may choose to do. Run it with `redraft eval`, or from the library."
        )
    if not has_task:
        check_known(version.task, TASKS, "task")
    check_known(version.strategy, STRATEGIES, "strategy")

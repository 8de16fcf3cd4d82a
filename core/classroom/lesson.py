"""The guided lesson: seven stops, each on a stored example, with figures computed from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..analysis.accuracy import accuracy
from ..analysis.agreement import verdict as trust
from ..analysis.agreement.criteria import judges_of, rubric_of
from ..analysis.agreement.measure import Agreement
from ..analysis.agreement.sheet import NOBODY, read_sheet, standards
from ..analysis.by_round import by_round, verdict
from ..analysis.comparison.compare import compare_runs
from ..analysis.opening import examples_by_name, opening_run
from ..store import Store, traces
from ..store.results import Filter
from ..wording.numerals import percent
from ..wording.plural import counted
from .sharing import picked_to_grade

REFLECTION = "sample-sql-reflect"
WITHOUT_FEEDBACK = "sample-sql-reflect-no-feedback"
INVOICES = "sample-invoice-reflect"
AGENT = "sample-agent-react"
VAGUE, CLEAR = "sample-invoice-vague", "sample-invoice-clear"
JUDGED = "sample-sql-direct"
# Where the starter set is loaded, its studies take the place of some recordings.
SELF_REFINE = "study-self-refine"
HUMANEVAL = "study-humaneval-base", "study-humaneval-reflection"
MBPP = "study-mbpp-base", "study-mbpp-reflection"


@dataclass(frozen=True)
class View:
    """A page and its URL parameters."""

    page: str
    values: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Example:
    view: View
    text: str
    answer: str
    study: tuple[str, View] | None = None  # a related published study, if it is loaded


@dataclass(frozen=True)
class Topic:
    """One stop of the lesson."""

    title: str
    to_try: str
    question: str
    needs: tuple[str, ...]  # the recordings that it is about
    example: Callable[[Store], Example]

    def missing(self, store: Store) -> list[str]:
        """The samples that it is about, and of which the workspace has no recording."""
        find = store.runs.find  # by its plain name first, which spares reading every sample
        return [name for name in self.needs if not (find(name) or find(recording(store, name)))]


def recording(store: Store, sample: str) -> str:
    """The name of a sample's newest recording in this workspace."""
    run = examples_by_name(store.runs.all(["sample"])).get(sample)
    return run.name if run else sample


def run_to_grade(store: Store) -> str:
    """The run that a class grades: the instructor's pick, or else the lesson's own example.

    Of a sample it stays the first recording, which has the grades that the class gave so far.
    """
    run = picked_to_grade(store) or opening_run("judge", store.runs.all())
    run = run or store.runs.find(JUDGED)
    return run.name if run else recording(store, JUDGED)


def _reflection(store: Store) -> Example:
    if _has_studies(store, SELF_REFINE):
        run, said = SELF_REFINE, "GPT-4 rewrote these reviews, and graded its own work."
    else:
        run, said = recording(store, INVOICES), "On these invoices:"
    rounds = by_round(store, run)
    case = rounds.example[0] if rounds.example else ""
    if run == SELF_REFINE and rounds.fixed:  # the shortest, so that its critiques fit on screen
        fixed = (store.results.get(run, *item) for item in rounds.fixed)
        case = min(fixed, key=lambda r: max(len(step.text) for step in r.trace.steps)).case.id
    return Example(
        View("rounds", {"run": run, "case": case}),
        "A model writes a draft, critiques it, and writes a revision. Each column below is one "
        "round. The grades stay hidden until you ask for the answer.",
        f"No, so measure it. {said} {verdict(rounds)} The best version was "
        f"{max(rounds.stages, key=lambda stage: stage.quality.value or 0).name.lower()}.",
    )


def _feedback(store: Store) -> Example:
    explained = (
        "Alone, a model knows only what it knew when it wrote the draft. External feedback adds "
        "a fact: a program runs the draft and reports the rows or the error."
    )
    limit = "A query that runs can still answer the wrong question, and no error will say so."
    run = opening_run("rounds", store.runs.all())
    if run and run.origin == "study":
        model = run.settings.get("model", "the model")
        fed = by_round(store, run.name)
        return Example(
            View("rounds", {"run": run.name, "case": fed.example[0] if fed.example else ""}),
            f"{explained} Here {model} was not told the tables' names.",
            f"{limit} This study also showed the model a score against the right answer, which a "
            f"live system never has. {verdict(fed)}",
        )
    name = recording(store, REFLECTION)
    fed, alone = by_round(store, name), by_round(store, recording(store, WITHOUT_FEEDBACK))
    case = next((item for item in reversed(fed.fixed) if item not in alone.fixed), fed.example)
    return Example(
        View("rounds", {"run": name, "case": case[0] if case else "", "view": "feedback"}),
        f"{explained} Both sides share one draft.",
        f"{limit} Of {fed.results} drafts, reflection with feedback fixed {len(fed.fixed)} and "
        f"broke {len(fed.broken)}. Without, it fixed {len(alone.fixed)} and broke "
        f"{len(alone.broken)}.",
    )


def _agent(store: Store) -> Example:
    opener = opening_run("trace", store.runs.all())
    run = opener.name if opener else AGENT
    summary = store.results.summary(run)
    refused = store.results.count(run, Filter(trouble="tool_error"))
    study = None
    if _has_studies(store, name := "study-tau-airline"):
        said = f"GPT-4o with many tools and a customer to talk to passed {_rate(store, name)}."
        study = said, View("trace", {"run": name})
    return Example(
        View("trace", {"run": run, "case": traces.example(store, run) or "", "step": "1"}),
        "A ReAct agent writes a thought and an action. A program runs the action and hands back "
        "an observation. That is one pass, and passes repeat until the model answers.",
        "Only the observation comes from a program. The model writes all the rest, mistakes "
        f"included: the tool returned an error in {refused:,} of {summary.results:,} traces, and "
        f"the answer was right in {_rate(store, run)}.",
        study,
    )


def _parts(store: Store) -> Example:
    run = recording(store, CLEAR)
    failed = store.results.outcomes(run, Filter(("fail",)), 1)
    case = (failed or store.results.outcomes(run, limit=1))[0].case
    return Example(
        View("start", {"run": run, "case": case.id}),
        "One good answer proves little. An evaluation says what counts as right, collects cases, "
        "grades every output the same way, and sums the grades up in one number.",
        "Only the grader. If the system saw it, the score would measure copying. "
        f"Here the system passed {_rate(store, run)}.",
    )


def _code_or_judge(store: Store) -> Example:
    run = recording(store, CLEAR)
    judge, agreement = _agreement(store, run, "code")
    study = None
    if _has_studies(store, name := "study-short-answers"):
        found = _agreement(store, name, "public")[1]
        said = (
            "In a published study, GPT-4o judged short answers that code cannot grade. It agreed "
            f"with people on {found.matches} of {found.items}."
        )
        study = said, _judge(name)
    return Example(
        _judge(run, judge=judge, against="code"),
        "Code can grade whatever has one right answer, for free and the same way every time. A "
        "judge, which is a model with a rubric, is for the rest. Here both graded the same dates.",
        "Code, since each invoice has one right date. The judge cost a call for each, and agreed "
        f"with the code on {percent(agreement.exact)}. Keep a judge for what code cannot check.",
        study,
    )


def _check_the_judge(store: Store) -> Example:
    run = run_to_grade(store)
    is_study = store.runs.get(run).origin == "study"
    key, standard = ("public", "the study's people") if is_study else ("code", "the code")
    judge, known = _agreement(store, run, key)
    graded = _agreement(store, run, "person")[1]
    so_far = "Nobody has graded here yet."
    if graded.items:
        so_far = trust.verdict(graded, "the people here").sentence
    elif known.items:
        so_far += f" It agreed with {standard} on {percent(known.exact)}."
    study = None
    if _has_studies(store, name := "study-llm-rubric"):
        said = trust.verdict(_agreement(store, name, "public")[1]).sentence
        study = f"Another judge against real people. {said}", _judge(name)
    return Example(
        _judge(run, judge=judge, view="grade"),
        "A judge is a model too, so it needs checking. Grade some outputs without seeing its "
        "grades, then count how often the two of you agree.",
        "Not by itself. If most outputs fail, a judge that fails everything agrees most of the "
        f"time. Kappa takes that luck out. {so_far}",
        study,
    )


def _comparison(store: Store) -> Example:
    recorded = recording(store, WITHOUT_FEEDBACK), recording(store, REFLECTION)
    a, b = HUMANEVAL if _has_studies(store, *HUMANEVAL) else recorded
    comparison = compare_runs(store, a, b)
    study = None
    if _has_studies(store, *MBPP):
        said = f"The same method on other problems: {compare_runs(store, *MBPP).sentence}"
        study = said, View("compare", {"a": MBPP[0], "b": MBPP[1]})
    return Example(
        View("compare", {"a": a, "b": b}),
        f"Change one thing, run the same {counted(comparison.pairs, 'case')} again, and pair the "
        "results. Only the cases that moved are evidence. Count the calls too: they are the price.",
        "No. Five coins land the same way up once in sixteen tries, so the honest reading is "
        f'"cannot tell yet". Here: {comparison.sentence}',
        study,
    )


LESSON = (
    Topic(
        "The three steps of reflection",
        "Find what the revision did about the first critique. Which versions would you pass?",
        "Does a second look always help?",
        (INVOICES,),
        _reflection,
    ),
    Topic(
        "What external feedback adds",
        "Read the feedback on the draft. What did the model learn from it?",
        "What can running a query not reveal?",
        (REFLECTION, WITHOUT_FEEDBACK),
        _feedback,
    ),
    Topic(
        "A ReAct agent, one pass at a time",
        "Say what you would do next, and then press Step to see what the model did.",
        "Which of the steps does the model not write?",
        (AGENT,),
        _agent,
    ),
    Topic(
        "The parts of an evaluation",
        "Find the due date yourself. Is the output right? Then show the answer.",
        "Which part may see the reference?",
        (CLEAR,),
        _parts,
    ),
    Topic(
        "Code or a judge?",
        "Open a cell where the two disagree, and read the judge's reason.",
        "Which of the two should grade a due date?",
        (CLEAR,),
        _code_or_judge,
    ),
    Topic(
        "Checking the judge against yourself",
        "Type a name and grade ten outputs. Then look at the agreement.",
        "Does 80% agreement make a judge good?",
        (JUDGED,),
        _check_the_judge,
    ),
    Topic(
        "Comparing two versions",
        "Open a case that moved, and see what B did differently.",
        "If B fixes five of ten cases and breaks none, is it surely better?",
        (WITHOUT_FEEDBACK, REFLECTION),
        _comparison,
    ),
)


def _has_studies(store: Store, *names: str) -> bool:
    return examples_by_name(store.runs.all()).keys() >= set(names)


def _rate(store: Store, run: str) -> str:
    return percent(accuracy(store, run))


def _judge(run: str, **values: str) -> View:
    return View("judge", {"run": run, **values})


def _agreement(store: Store, name: str, against: str) -> tuple[str, Agreement]:
    """The run's first judge, and how it agrees with `against` on its first criterion."""
    run = store.runs.get(name)
    judge = next(iter(judges_of(run)), "")
    criterion = rubric_of(run, judge).criteria[0]
    standard = next((s for s in standards(store, run, criterion) if s.key == against), NOBODY)
    return judge, read_sheet(store, name, judge, criterion, standard).agreement()

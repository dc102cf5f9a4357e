"""The subcommands and their options."""

import argparse
from argparse import ArgumentParser
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path

from foveate_core.cli.reading_options import add_reading_options
from foveate_core.cli.rule_options import add_rule_options
from foveate_core.project.outputs import Output
from foveate_core.project.settings import SCMMO_LIMITS, SHRINKS, Method
from foveate_core.work import usual_threads


def command_parser() -> ArgumentParser:
    parser = ArgumentParser(
        "foveate", description="Trainable image segmentation. `foveate [PROJECT]` opens the window."
    )
    parser.add_argument("--version", action="version", version=f"Foveate {version('foveate')}")
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    _train(add("train", help="create a project, or add a model to one"))
    _segment(add("segment", help="segment images with a project's current model"))
    _evaluate(add("evaluate", help="score a model on labels that it has not seen"))
    _inspect(add("inspect", help="say how an image file is understood"))
    add("self-test", help="check that this installation is whole")
    add("assist")  # having no help, it is not listed
    return parser


def _train(train: ArgumentParser) -> None:
    train.add_argument("project", type=Path, help="NAME.foveate")
    source = train.add_mutually_exclusive_group()
    source.add_argument(
        "--ilastik", type=Path, metavar="FILE", help="take over a project, NAME.ilp"
    )
    source.add_argument("--images", type=Path, metavar="DIR")
    train.add_argument("--labels", type=Path, metavar="DIR", help="named like their images")
    train.add_argument(
        "--classes", type=Path, metavar="FILE", help="one name a line, class 1 first"
    )
    train.add_argument(
        "--replace-labels", action="store_true", help="drop these images' earlier labels"
    )
    train.add_argument(
        "--model",
        choices=[each.value for each in Method],
        help="default: the project's, at first ntree",
    )
    train.add_argument(
        "--published", action="store_true", help="use the model's published settings"
    )
    train.add_argument(
        "--window", type=_whole(*SCMMO_LIMITS["window"]), metavar="N", help="for scmmo and scm"
    )
    train.add_argument(
        "--exposure-varies",
        action=argparse.BooleanOptionalAction,
        help="ignore each image's overall brightness",
    )
    train.add_argument(
        "--channels", nargs="+", metavar="CHANNEL", help="the names or numbers of those to use"
    )
    train.add_argument(
        "--shrink", type=int, choices=SHRINKS, help="work on images reduced this many times"
    )
    train.add_argument("--seed", type=_whole(0, 2**31 - 1), metavar="N")
    _label_meaning(train)
    train.add_argument(
        "--count", nargs="+", action="extend", metavar="CLASS", help="count the objects of these"
    )
    _kind_files(train)
    add_reading_options(train, "kept in the project")
    add_rule_options(train, "kept in the project", _whole(0, 99))
    _threads(train)


def _segment(segment: ArgumentParser) -> None:
    segment.add_argument("project", type=Path)
    segment.add_argument("inputs", type=Path, nargs="+", metavar="input", help="a file or a folder")
    segment.add_argument("--out", type=Path, required=True, metavar="DIR")
    segment.add_argument("--objects", action="store_true", help="also write a row for each object")
    segment.add_argument(
        "--also",
        nargs="+",
        default=[],
        choices=[each.value for each in Output][1:],
        help="further outputs, each in a folder of its name",
    )
    segment.add_argument("--report", action="store_true", help="also write report.html")
    segment.add_argument("--cluster", metavar="ADDRESS", help="of a Dask scheduler to do the work")
    segment.add_argument(
        "--count", nargs="+", action="extend", metavar="CLASS", help="count these in this run"
    )
    add = segment.add_argument_group("overlays").add_argument
    add("--opacity", type=_whole(0, 100), default=35, metavar="PERCENT", help="default: 35")
    add("--edges", action="store_true", help="draw only the edges")
    add("--hide", nargs="+", default=[], metavar="CLASS", help="leave these out")
    add_reading_options(segment, "for this run; the project is not changed")
    add_rule_options(segment, "for this run; the project is not changed", _whole(0, 99))
    _threads(segment)


def _evaluate(evaluate: ArgumentParser) -> None:
    evaluate.add_argument("project", type=Path)
    evaluate.add_argument("--images", type=Path, metavar="DIR", help="default: the project's own")
    evaluate.add_argument("--labels", type=Path, metavar="DIR")
    evaluate.add_argument(
        "--tolerance",
        type=_whole(51, 100),
        default=75,
        metavar="PERCENT",
        help="how much of each other two objects must share to match",
    )
    evaluate.add_argument("--json", action="store_true")
    _label_meaning(evaluate)
    _kind_files(evaluate)
    add_reading_options(evaluate, "for --images; the project is not changed")
    _threads(evaluate)


def _inspect(inspect: ArgumentParser) -> None:
    inspect.add_argument("file", type=Path, help="or a folder of files to join")
    inspect.add_argument("--scene", type=_whole(1, 10**6), default=1, metavar="N")
    inspect.add_argument("--json", action="store_true")
    add_reading_options(inspect, "as for train and segment")


def _label_meaning(command: ArgumentParser) -> None:
    meaning = command.add_mutually_exclusive_group()
    meaning.add_argument(
        "--zero", choices=("unlabelled", "background"), help="what 0 means in the labels"
    )
    meaning.add_argument("--cell-ids", action="store_true", help="each value but 0 is one cell")
    command.add_argument(
        "--ids", type=Path, metavar="DIR", help="beside --labels: each value but 0 is one object"
    )


def _kind_files(command: ArgumentParser) -> None:
    add = command.add_argument
    add("--kinds", type=Path, metavar="DIR", help="the value k says that an object is of kind k")
    add("--kind-names", type=Path, metavar="FILE", help="one name a line, kind 1 first")
    add("--kinds-of", metavar="CLASS", help="whose kinds they are, if several are counted")


def _threads(command: ArgumentParser) -> None:
    command.add_argument("--threads", type=_whole(1, 256), default=usual_threads(), metavar="N")


def _whole(low: int, high: int) -> Callable[[str], int]:
    def number(text: str) -> int:
        if not low <= int(text) <= high:
            raise argparse.ArgumentTypeError(f"choose from {low} to {high}")
        return int(text)

    return number

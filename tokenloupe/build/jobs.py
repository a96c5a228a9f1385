"""The slow edits, each as one call for `workers.run_apart`. They report a share and a label as they go."""

import hashlib

from tokenloupe import limits, workers
from tokenloupe.build import entries
from tokenloupe.build.curve import held_out_curve
from tokenloupe.build.data import texts_of
from tokenloupe.build.edits import Extend, Train
from tokenloupe.build.extending import learn, words_for
from tokenloupe.build.trainers import Advance
from tokenloupe.build.training import Recipe, train
from tokenloupe.config.source import Source
from tokenloupe.inputs.reader import Reading
from tokenloupe.inputs.record_set import DataFile

# More is learned than was asked for, so that the curve shows what a larger size would bring.
_BEYOND = 4
_LEAST_LEARNED = 2000


def extension(source: Source, count: int, file: DataFile, reading: Reading, data_name: str) -> tuple[Extend, bytes]:
    """The curve is learned without the held-out records, and the entries from all of them."""
    most = min(max(count * _BEYOND, _LEAST_LEARNED), limits.BUILD_ENTRIES)
    learned = learn(source, words_for(source, texts_of(file, reading, 0, 0.2)), most, _between(0.2, 0.4))
    curve = held_out_curve(source, texts_of(file, reading, 0.4, 0.6), most, _between(0.6, 1))
    data, found = entries.written(learned.entries), len(learned.entries)
    remarks = tuple(learned.remarks_for(count))
    return Extend(hashlib.sha256(data).hexdigest(), min(count, found), data_name, found, curve, remarks), data


def training(recipe: Recipe, file: DataFile, reading: Reading, data_name: str) -> tuple[Train, bytes]:
    trained = train(recipe, texts_of(file, reading, 0, 0.4), _between(0.4, 1))
    digest = hashlib.sha256(trained.data).hexdigest()
    return Train(digest, trained.title, trained.size, data_name, trained.remarks), trained.data


def _between(start: float, end: float) -> Advance:
    return lambda share, label: workers.report((start + (end - start) * share, label))

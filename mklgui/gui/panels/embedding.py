"""Which past values predict the next, and how many such pairs are learned from."""

from mklgui.dynamics import Embedding
from mklgui.experiments import Experiment, Pairs, SeriesTask
from mklgui.gui.forms.fold import Fold, FoldRow, unusual
from mklgui.gui.panels.panel import Panel
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document


class EmbeddingPanel(Panel):
    parts = ("data", "task", "method", "embedding", "pairs", "follow_trend")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Embedding", "Which past values the model sees when it predicts.")
        self.lags = self.form("embedding", Embedding(), ["dimension", "delay"])
        self.horizon = self.form("embedding", Embedding(), ["horizon"])
        self.pairs = self.form("pairs", Pairs())
        self.trend = self.form("", document.experiment, ["follow_trend"])
        self.body.addWidget(self.lags)
        self.more = Fold(
            "Horizon and pairs",
            "How many windows it learns from, and how far one prediction reaches.",
            self.pairs,
            self.horizon,
            self.trend,
        )
        self.body.addWidget(FoldRow(self.more))

    def show_experiment(self, experiment: Experiment) -> None:
        super().show_experiment(experiment)
        self.setVisible(isinstance(experiment.task, SeriesTask) and edits.edits_kernel_set(experiment))
        self.more.button.setText(f"Learns from {_pairs(experiment)}")
        self.more.summarise(
            each
            for each in unusual(self.horizon, self.pairs, self.trend)
            if not each.startswith("Training pairs")
        )


def _pairs(experiment: Experiment) -> str:
    """The limit is said where it cannot be missed, since it leaves most of a long series unused."""
    return "every pair" if (count := experiment.pairs.count) is None else f"at most {count:,} pairs"

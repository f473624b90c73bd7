"""Which past values predict the next, and how many such pairs are learned from."""

from mklgui.dynamics import Embedding
from mklgui.experiments import Experiment, Pairs, SeriesTask
from mklgui.gui.forms.fold import Fold, FoldRow, unusual
from mklgui.gui.panels.panel import Panel
from mklgui.gui.state.document import Document


class EmbeddingPanel(Panel):
    parts = ("task", "embedding", "pairs")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Embedding", "Which past values the model sees when it predicts.")
        self.lags = self.form("embedding", Embedding(), ["dimension", "delay"])
        self.horizon = self.form("embedding", Embedding(), ["horizon"])
        self.pairs = self.form("pairs", Pairs())
        self.body.addWidget(self.lags)
        self.more = Fold(
            "Horizon and pairs",
            "How far one prediction reaches, and what is learned from.",
            self.horizon,
            self.pairs,
        )
        self.body.addWidget(FoldRow(self.more))

    def show_experiment(self, experiment: Experiment) -> None:
        super().show_experiment(experiment)
        self.setVisible(isinstance(experiment.task, SeriesTask))
        self.more.summarise(unusual(self.horizon, self.pairs))

"""Runs one peer, in its own environment: `python run_peer.py NAME PEOPLE.json RESULT.json`."""

import json
import sys
import time
from pathlib import Path


def ethnicolr():
    import pandas as pd
    from ethnicolr import pred_wiki_name

    def predict(people):
        rows = pd.DataFrame(people, columns=["given", "surname"])
        rows["key"] = (rows["surname"].str.strip() + " " + rows["given"].str.strip()).str.title()
        found = pred_wiki_name(rows.copy(), "surname", "given").set_index("key")  # it drops repeats
        chances = found.loc[rows["key"]].filter(like=",")
        return [name.rpartition(",")[2] for name in chances], chances.to_numpy().tolist()

    return predict


def ethnicseer():
    from ethnicseer import EthnicClassifier

    model = EthnicClassifier.load_pretrained_model()

    def predict(people):
        features = model.vectorizer.transform(
            [model.extract_feat_str(" ".join(own)) for own in people]
        )
        classes = [model.idx2eth[place] for place in model.clf.classes_]
        return classes, model.clf.predict_proba(features).tolist()

    return predict


def name2nat():
    """Its look-up of known people is off. Its checkpoint is older than today's flair and torch."""
    import name2nat
    import torch
    from flair.data import Sentence
    from flair.embeddings import DocumentRNNEmbeddings, OneHotEmbeddings
    from flair.models import TextClassifier

    torch.nn.RNNBase._flat_weights, torch.nn.RNNBase.proj_size = [], 0
    DocumentRNNEmbeddings.__setstate__ = torch.nn.Module.__setstate__
    OneHotEmbeddings.layer_norm = None
    model = TextClassifier.load(Path(name2nat.__file__).with_name("best-model.pt")).eval()
    for layer in model.modules():
        if isinstance(layer, torch.nn.RNNBase):
            layer._init_flat_weights()
    classes = model.label_dictionary.get_items()

    def predict(people):
        sentences = [Sentence(list(" ".join(own).replace(" ", "▁"))) for own in people]
        model.predict(sentences, mini_batch_size=128, return_probabilities_for_all_classes=True)
        scores = [{label.value: label.score for label in own.labels} for own in sentences]
        return classes, [[own.get(name, 0) for name in classes] for own in scores]

    return predict


name, source, target = sys.argv[1:]
people = json.loads(Path(source).read_text(encoding="utf-8"))
predict = globals()[name]()
predict(people[:50])  # so that loading is not timed
started = time.perf_counter()
classes, chances = predict(people)
result = {"seconds": time.perf_counter() - started, "classes": classes, "chances": chances}
Path(target).write_text(json.dumps(result), encoding="utf-8")

"""Scores the JSON request on stdin with each metric's own package."""

import json
import statistics
import sys
import warnings

import bert_score
import sacrebleu
from nltk.translate.bleu_score import sentence_bleu
from rouge_score.rouge_scorer import RougeScorer
from sklearn.metrics import silhouette_score

warnings.simplefilter("ignore")
request = json.load(sys.stdin)
rouge = RougeScorer(["rougeL"])


def scores(outputs, references, splitting):
    bleu, chrf = sacrebleu.BLEU(lowercase=True, tokenize=splitting), sacrebleu.CHRF()
    pairs = list(zip(outputs, references, strict=True))
    return {
        "bleu": bleu.corpus_score(outputs, [references]).score,
        "chrf": chrf.corpus_score(outputs, [references]).score,
        "rouge": statistics.fmean(rouge.score(r, o)["rougeL"].fmeasure for o, r in pairs),
        "self": statistics.fmean(sentence_bleu([list(r)], list(o)) for o, r in pairs),
        "signatures": [str(metric.get_signature()).split("|version")[0] for metric in (bleu, chrf)],
    }


answer = {
    "corpora": [scores(**corpus) for corpus in request["corpora"]],
    "bertscore": bert_score.score(**request["bertscore"], nthreads=0)[2].tolist(),
    "silhouette": silhouette_score(request["vectors"], request["clusters"], metric="cosine"),
}
json.dump(answer, sys.stdout)

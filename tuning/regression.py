"""Weighted logistic regression, with its penalty chosen by cross-validation over sequences."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

FOLDS = 5
PENALTIES = (3e-5, 3e-4)


def fit(terms, labels, weights, penalty, towards=0.0, bounds=None):
    """Labels run from 0 to 1. The penalty draws the coefficients `towards` some; `bounds` holds a pair for each."""
    terms, weights = terms.astype(float), weights / weights.sum()

    def objective(coefficients):
        log_odds, departure = terms @ coefficients, coefficients - towards
        value = weights @ _losses(log_odds, labels) + 0.5 * penalty * departure @ departure
        return value, (weights * (expit(log_odds) - labels)) @ terms + penalty * departure

    start = np.zeros(terms.shape[1]) + towards
    options = {"maxiter": 1000, "ftol": 1e-11, "gtol": 1e-7}
    return minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options).x


def cross_validated(terms, labels, weights, sources, penalties=PENALTIES, **options):
    """The coefficients, and each row's probability from the fit that left its source out."""
    folds = np.unique(sources, return_inverse=True)[1] % FOLDS
    held_out = np.zeros((len(penalties), len(labels)))
    for log_odds, penalty in zip(held_out, penalties, strict=True):
        for rows in (folds == fold for fold in np.unique(folds)):
            log_odds[rows] = terms[rows] @ fit(terms[~rows], labels[~rows], weights[~rows], penalty, **options)
    best = (_losses(held_out, labels) @ weights).argmin()
    return fit(terms, labels, weights, penalties[best], **options), expit(held_out[best])


def _losses(log_odds, labels):
    return np.logaddexp(0, log_odds) - labels * log_odds

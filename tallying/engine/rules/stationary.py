"""Where an irreducible Markov chain spends its time.

States are removed one by one, as Grassmann, Taksar and Heyman (1985) do. That never subtracts, so a share of 1e-200
is as accurate as a share of a half, and options that are alike stay within the tolerance of a tie.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import spsolve

from tallying.engine.arrays import Floats

MAX_DENSE_STATES = 1_001
BLOCK_STATES = 64
LONG_SUM = 200  # from here, `logaddexp` is the slower way
MAX_SWEEPS = 1_000
TINY, LOG_ZERO = 1e-300, -1e9
TOLERANCE, DAMPING, LEAST_REMOVED = 1e-13, 0.8, 0.01


def log_stationary(rates: sparse.csr_array | Floats) -> Floats:
    """The log of each state's long-run share, given `rates[b, a]` from b to a. Cubic if dense; must be irreducible."""
    if isinstance(rates, np.ndarray):
        logs = _remove_in_turn(rates.copy())
    else:
        logs = _solve_sparse(rates, most_moves=2 * rates.nnz)
    return logs - np.logaddexp.reduce(logs)


def stationary_of_many(rates: Floats) -> Floats:
    """States × chains, for small chains whose `rates[b, a, chain]` are all positive. It overwrites those."""
    for state in range(len(rates) - 1, 0, -1):
        rates[:state, state] /= rates[state, :state].sum(axis=0)
        rates[:state, :state] += rates[:state, state, None] * rates[state, :state]
    shares = np.ones(rates.shape[1:])
    for state in range(1, len(rates)):
        shares[state] = (shares[:state] * rates[:state, state]).sum(axis=0)
    return shares / shares.sum(axis=0)


def _remove_in_turn(rates: Floats) -> Floats:
    size = len(rates)
    for state in range(size - 1):
        first = state - state % BLOCK_STATES
        if first and state == first:
            _catch_up(rates, first)
        before, after = slice(first, state), slice(state + 1, None)
        leaving = rates[state, after] + rates[state, before] @ rates[before, after]
        rates[after, state] += rates[after, before] @ rates[before, state]
        rates[state, state] = max(leaving.sum(), TINY)
        rates[state, after] = leaving / rates[state, state]
    logs, log_rates = np.zeros(size), _log(rates.T.copy())
    for state in reversed(range(size - 1)):
        logs[state] = _log_sum(logs[state + 1 :] + log_rates[state, state + 1 :]) - log_rates[state, state]
    return logs


def _catch_up(rates: Floats, first: int) -> None:
    """Gives the next block of states its moves through all the earlier blocks, in two matrix products."""
    removed, block, beyond = slice(first), slice(first, first + BLOCK_STATES), slice(first + BLOCK_STATES, None)
    rates[block, first:] += rates[block, removed] @ rates[removed, first:]
    rates[beyond, block] += rates[beyond, removed] @ rates[removed, block]


def _log_sum(logs: Floats) -> float:
    if len(logs) < LONG_SUM:
        return float(np.logaddexp.reduce(logs, initial=LOG_ZERO))
    top = logs.max(initial=LOG_ZERO)
    return float(top + np.log(max(np.exp(logs - top).sum(), 1)))


def _solve_sparse(rates: sparse.csr_array, most_moves: int) -> Floats:
    """Removes thinly linked states in batches, which solves ladders and trees. What resists that is well mixed."""
    if rates.shape[0] <= MAX_DENSE_STATES:
        return _remove_in_turn(rates.toarray())
    removed = _thin_unlinked_states(rates)
    if rates.nnz > most_moves or removed.mean() < LEAST_REMOVED:
        return _log(np.maximum(_solve_mixed(rates), TINY))
    leaving = np.maximum(rates[removed].sum(axis=1), TINY)
    onward = sparse.diags_array(1 / leaving) @ rates[removed][:, ~removed]
    arriving = rates[~removed][:, removed]
    reduced = rates[~removed][:, ~removed] + arriving @ onward
    logs = np.empty(len(removed))
    logs[~removed] = _solve_sparse(reduced - sparse.diags_array(reduced.diagonal()), most_moves)
    entries, inflow = arriving.tocoo(), np.full(len(leaving), LOG_ZERO)
    np.logaddexp.at(inflow, entries.col, logs[~removed][entries.row] + _log(entries.data))
    logs[removed] = inflow - np.log(leaving)
    return logs


def _thin_unlinked_states(rates: sparse.csr_array) -> NDArray[np.bool_]:
    """States with fewer links than any neighbour, so that no two of them are linked."""
    links = (rates + rates.T).tocoo()
    size = rates.shape[0]
    thickness = np.bincount(links.row, minlength=size) * (1 + np.random.default_rng(0).random(size) / 2)
    return np.bincount(links.row, thickness[links.col] <= thickness[links.row], size) == 0


def _solve_mixed(rates: sparse.csr_array) -> Floats:
    """Factorising a well-mixed chain fills it in, but then a few sweeps settle it."""
    leaving = np.maximum(rates.sum(axis=1), TINY)
    jumps = (sparse.diags_array(1 / leaving) @ rates).T.tocsr()
    flow = np.ones(len(leaving))
    for _ in range(MAX_SWEEPS):
        change = jumps @ flow - flow
        if (np.abs(change) <= TOLERANCE * flow).all():
            return flow / leaving
        flow += DAMPING * change
    others = np.arange(len(flow)) != flow.argmax()
    system = sparse.eye_array(len(flow) - 1) - jumps[others][:, others]
    from_busiest = jumps @ np.where(others, 0.0, 1.0)
    flow = np.ones(len(flow))
    flow[others] = spsolve(system.tocsc(), from_busiest[others], permc_spec="MMD_AT_PLUS_A")
    return flow / leaving


def _log(values: Floats) -> Floats:
    with np.errstate(divide="ignore"):
        return np.log(values)

from dataclasses import replace

import numpy as np

from engine.domain.region import Region
from engine.numerics.samples import Samples
from engine.planning.campaign import Campaign, CampaignRuns
from engine.planning.failure import SuccessModel
from engine.planning.probit import Probit


def test_no_setting_is_surer_to_work_than_the_runs_that_worked():
    x, elsewhere = np.split(np.random.default_rng(0).random((2030, 3)), [30])
    has_failed = x[:, 0] > 0.85
    inputs = Samples(x, x[:, 0], np.zeros(3, bool), np.arange(30)).inputs
    model = SuccessModel(x[~has_failed], x[has_failed], inputs)
    assert model.chance(elsewhere).max() <= model.chance(x[~has_failed]).max() + 1e-12
    assert model.chance(x[has_failed]).max() < 0.5 < model.chance(x[~has_failed]).min()


def test_a_copy_of_a_campaign_goes_by_its_own_failed_runs():
    x = np.linspace(0, 1, 12)[:, None]
    inputs = Samples(x, x[:, 0], np.zeros(1, bool), np.arange(12)).inputs
    runs = replace(CampaignRuns.plain(x[3:9], 0), failed=x[9:])
    campaign = Campaign((), runs, Region((), {}), inputs)
    low, high = campaign.chance_of_success(x[[0, -1]])
    assert high < 0.5 < low

    low, high = replace(campaign, runs=replace(runs, failed=x[:3])).chance_of_success(x[[0, -1]])
    assert low < 0.5 < high
    assert (replace(campaign, runs=replace(runs, failed=x[:0])).chance_of_success(x) == 1).all()
    assert replace(campaign, runs=replace(runs, pending=x[:1])).success is campaign.success


def success_model(x, has_failed):
    inputs = Samples(x, x[:, 0], np.zeros(x.shape[1], bool), np.arange(len(x))).inputs
    return SuccessModel(x[~has_failed], x[has_failed], inputs)


def test_probit_agrees_with_sampling_the_posterior():
    random = np.random.default_rng(0)
    x = np.array([-2, -1.2, -0.3, 0.1, 0.8, 1.5, -1.6, 0.4, 3.0])
    gram, has_worked = 1 + 4 * np.exp(-(np.subtract.outer(x, x) ** 2) / 4), x[:6] < 0.5
    latent = random.multivariate_normal(np.zeros(9), gram + np.eye(9), 400_000) > 0
    sampled = latent[(latent[:, :6] == has_worked).all(axis=1), 6:].mean(axis=0)
    found = Probit(gram[:6, :6], has_worked, 0).chance(gram[6:, :6], gram.diagonal()[6:])
    assert np.abs(found - sampled).max() < 0.02


def test_untried_corners_beyond_the_edge_are_not_called_safe():
    called_safe = []
    for seed in range(8):
        random = np.random.default_rng(seed)
        x, way = random.uniform(-1, 1, (50, 5)), random.normal(size=5)
        edge, corners = np.quantile(x @ way, 0.85), random.choice([-0.9, 0.9], (300, 5))
        chance = success_model(x, x @ way > edge).chance(corners)
        called_safe.append(np.mean(chance[corners @ way > edge] > 0.9))
    assert np.mean(called_safe) < 0.02


def test_a_failed_setting_is_unlikely_to_work_even_if_failures_follow_no_pattern():
    x = np.random.default_rng(1).random((40, 3))
    has_failed = np.arange(40) % 10 == 0
    model = success_model(x, has_failed)
    assert model.chance(x[has_failed]).max() < 0.5 < 0.75 < np.median(model.chance(x + 0.01))


def test_a_long_table_keeps_its_few_failures_and_its_rate():
    x = np.random.default_rng(2).random((3000, 2))
    assert success_model(x, x[:, 0] > 0.99).chance(np.array([[0.999, 0.5]]))[0] < 0.7
    scattered = success_model(x, np.arange(3000) % 20 == 0).chance(x[:200] + 1e-3)
    assert abs(scattered.mean() - 0.95) < 0.02

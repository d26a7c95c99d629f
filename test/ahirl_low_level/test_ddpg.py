import numpy as np
import pytest
import torch
from torch.nn.functional import linear, mse_loss

from ahirl_low_level.ddpg import DDPG, DDPGSettings, Transitions


def in_torch(network):
    weights = [torch.tensor(each, requires_grad=True) for each in network.named().values()]

    def apply(*inputs):
        x = torch.cat(inputs, dim=1)
        for first in range(0, len(weights), 2):
            x = linear(x.relu() if first else x, *weights[first : first + 2])
        return x

    return apply, weights


@pytest.mark.parametrize(("hidden", "share"), [((7,), 1.0), ((9, 6, 8), 0.5)])
def test_the_gradients_are_those_of_the_stated_losses(hidden, share):
    settings = DDPGSettings(
        hidden=hidden, actor_share=share, saturation_penalty=0.3, value_range=(-1.0, 0.5)
    )
    ddpg, rng = DDPG(observations=5, actions=3, settings=settings, seed=0), np.random.default_rng(0)
    shapes = (32, 5), (32, 3), 32, 32, (32, 5)
    batch = Transitions(*(rng.standard_normal(shape, np.float32) for shape in shapes))
    ddpg.learn(batch, batch=8, pace=30)  # so that the slow copies and the biases differ
    ddpg.find_slopes(batch)

    seen, action, reward, discount, next_seen = map(torch.from_numpy, batch)
    (actor, of_actor), (critic, of_critic) = in_torch(ddpg.actor), in_torch(ddpg.critic)
    next_action = in_torch(ddpg.target_actor)[0](next_seen).tanh()
    target = reward + discount * in_torch(ddpg.target_critic)[0](next_seen, next_action)[:, 0]
    error = mse_loss(critic(seen, action)[:, 0], target.clamp(-1, 0.5))
    seen = seen[: round(share * len(seen))]
    loss = 0.3 * actor(seen).square().mean() - critic(seen, actor(seen).tanh()).mean()
    for network, of, weights in (ddpg.actor, loss, of_actor), (ddpg.critic, error, of_critic):
        slopes = torch.cat([each.ravel() for each in torch.autograd.grad(of, weights)])
        assert network.slopes == pytest.approx(slopes.numpy(), abs=1e-5)

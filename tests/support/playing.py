"""Plays an agent with no runner."""


def play_out(agent, env, **options):
    """The last `info`, and every tool result."""
    obs, info = env.reset(seed=0, options=options)
    agent.reset(obs, info)
    ended, results = False, []
    while not ended:
        obs, _, ended, _, info = env.step(agent.act(obs, info))
        results += info["results"]
    return info, results

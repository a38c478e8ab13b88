"""Plays scripted replies through verl's and SkyRL's own rollout code, and prints what they made.

`test_trainers.py` runs it. Both trainers import Ray, and neither starts it here.
"""

import asyncio
import json
import sys
import typing
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import ray
import typing_extensions
from support.tiny_vlm import save_tiny_vlm
from transformers import AutoProcessor

from scout_env.errors import InputError

ray.init = None  # So that nothing can start it.
folder = Path(sys.argv[1])
plan = json.loads((folder / "plan.json").read_text())
save_tiny_vlm(folder / "model")
processor = AutoProcessor.from_pretrained(folder / "model")
tokenizer = processor.tokenizer


def next_reply(prompt_ids):
    text = plan["replies"][tokenizer.decode(prompt_ids).count("<|im_start|>assistant") - 1]
    return text, tokenizer.encode(text + tokenizer.eos_token)


def written_by_the_model(tokens, mask):
    return tokenizer.decode([token for token, is_own in zip(tokens, mask, strict=True) if is_own])


def or_refusal(play, **settings):
    try:
        return asyncio.run(play(**settings))
    except InputError as error:
        return str(error)


async def in_verl(tokens, template=None):
    import verl
    from hydra import compose, initialize_config_dir
    from verl.experimental.agent_loop.agent_loop import AgentLoopWorker
    from verl.protocol import DataProto
    from verl.workers.rollout.replica import TokenOutput

    image_counts = []

    async def generate(request_id, prompt_ids, sampling_params, image_data, **_):
        image_counts.append(len(image_data))
        ids = next_reply(prompt_ids)[1][: sampling_params["max_tokens"]]
        return TokenOutput(token_ids=ids, log_probs=[-1.0] * len(ids))

    loop = {"name": "scout", "_target_": "scout_env.bridges.verl.ScoutAgentLoop"}
    (folder / "loop.yaml").write_text(json.dumps([loop | {"env": plan["env"]}]))
    overrides = [
        f"actor_rollout_ref.model.path={folder / 'model'}",
        "actor_rollout_ref.rollout.name=vllm",
        "actor_rollout_ref.rollout.calculate_log_probs=true",
        f"actor_rollout_ref.rollout.agent.agent_loop_config_path={folder / 'loop.yaml'}",
        "actor_rollout_ref.rollout.agent.default_agent_loop=scout",
        "data.max_prompt_length=2000",
        f"data.max_response_length={tokens}",
    ]
    with initialize_config_dir(
        str(Path(verl.__file__).parent / "trainer/config"), version_base=None
    ):
        config = compose("ppo_trainer", overrides)
    worker = AgentLoopWorker(config, SimpleNamespace(generate=generate))
    worker.processor = AutoProcessor.from_pretrained(folder / "model")  # verl knows no LLaVA.
    worker.processor.chat_template = template or processor.chat_template
    # verl calls it again without the image tokens, which only the transformers that it pins allows.
    worker.processor.validate_inputs = lambda **_: None
    rows = {"raw_prompt": [[{"role": "user", "content": ""}]], "extra_info": [plan["row"]]}
    columns = {name: np.array(values, object) for name, values in rows.items()}
    made = await worker.generate_sequences(DataProto(non_tensor_batch=columns))
    batch = {name: values[0].tolist() for name, values in made.batch.items()}
    return {
        "reward": sum(batch["rm_scores"]),
        "metrics": {
            key: made.non_tensor_batch[key][0] for key in made.meta_info["reward_extra_keys"]
        },
        "written": written_by_the_model(batch["responses"], batch["response_mask"]),
        "whole": tokenizer.decode(batch["input_ids"], skip_special_tokens=True),
        "logprob": sum(batch["rollout_log_probs"]),
        "images_sent": image_counts,
        "images_learnt_from": len(made.non_tensor_batch["multi_modal_inputs"][0]["pixel_values"]),
    }


async def in_skyrl(tokens, **settings):
    typing.TypedDict = typing_extensions.TypedDict  # SkyRL is written for Python 3.12.
    import skyrl_gym
    from skyrl.train.config import GeneratorConfig, SkyRLGymConfig
    from skyrl.train.generators.skyrl_gym_generator import SkyRLGymGenerator
    from skyrl.train.generators.skyrl_vlm_generator import SkyRLVLMGymGenerator

    async def render_chat_completion(request):
        text = processor.apply_chat_template(
            request["json"]["messages"], add_generation_prompt=True
        )
        return {"token_ids": tokenizer.encode(text)}

    async def generate(request, model):
        text, ids = next_reply(request["prompt_token_ids"][0])
        return {"responses": [text], "response_ids": [ids], "stop_reasons": ["stop"]}

    async def finish_session(session):
        pass

    client = SimpleNamespace(model_name="tiny", generate=generate, finish_session=finish_session)
    client.render_chat_completion = render_chat_completion
    if "scout" not in skyrl_gym.envs.registration.registry:
        skyrl_gym.register("scout", "scout_env.bridges.skyrl:ScoutTextEnv", kwargs=plan["env"])
    settings = {"vision_language_generator": True, "batched": False, "max_turns": 10} | settings
    config = GeneratorConfig(max_input_length=tokens, **settings)
    config.sampling_params.logprobs = None
    kind = SkyRLVLMGymGenerator if config.vision_language_generator else SkyRLGymGenerator
    tokenizer.chat_template = processor.chat_template
    made = await kind(config, SkyRLGymConfig(), client, tokenizer).generate(
        {
            "prompts": [[{"role": "user", "content": ""}]],
            "env_classes": ["scout"],
            "env_extras": [dict(plan["row"])],
        },
        disable_tqdm=True,
    )
    return {
        "reward": sum(made["rewards"][0]),
        "metrics": {key.rpartition("/")[2]: v for key, v in made["rollout_metrics"].items()},
        "written": written_by_the_model(made["response_ids"][0], made["loss_masks"][0]),
        "whole": tokenizer.decode(made["prompt_token_ids"][0] + made["response_ids"][0]),
    }


TEXT_ONLY = "{% for m in messages %}{% for p in m.content %}{{ p.text }}{% endfor %}{% endfor %}"
outcomes = {
    "verl": or_refusal(in_verl, tokens=8000),
    "verl, cut": or_refusal(in_verl, tokens=plan["cut_at"]),
    "verl, no images": or_refusal(in_verl, tokens=8000, template=TEXT_ONLY),
    "skyrl": or_refusal(in_skyrl, tokens=8000),
    "skyrl, no images": or_refusal(in_skyrl, tokens=8000, vision_language_generator=False),
    "skyrl, batched": or_refusal(
        in_skyrl, tokens=8000, vision_language_generator=False, batched=True
    ),
    "skyrl, one turn": or_refusal(in_skyrl, tokens=8000, max_turns=1),
}
before_the_last_reply = outcomes["skyrl"]["whole"].rpartition("<|im_start|>assistant")[0]
outcomes["skyrl, cut"] = or_refusal(in_skyrl, tokens=len(tokenizer.encode(before_the_last_reply)))
print(json.dumps(outcomes, default=float))

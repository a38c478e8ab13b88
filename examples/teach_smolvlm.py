"""Teaches SmolVLM the task: teacher, export, fine-tune, serve, and evaluate before and after.

pip install ".[export,vlm]" jsonschema trl "transformers[serving]"
python examples/teach_smolvlm.py --out runs/smolvlm

Run it again, and it skips what is done. `docs/teaching.md` has its results.
"""

import argparse
import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import jsonschema

import scout_env

# Small episodes. Without scenery, a mug would hang in the air where its table was.
TASK = ["--target-count", 2, "--scenery", "--max-images", 8, "--max-turns", 6, "--image-size", 256]
CONVERSATION = ["--tool-format", "text", "--compact", "--marks", "0-1000"]
# SmolVLM's format, with each reply marked so that the loss is on replies alone.
TEMPLATE = """<|im_start|>
{%- for message in messages %}
{%- set parts = [{"text": message.content}] if message.content is string else message.content %}
{%- set text %}{% for part in parts %}{{ part.text | default("<image>") }}{% endfor %}{% endset %}
{%- set said = " " + text + "<end_of_utterance>" %}
{{- message.role | capitalize }}:
{%- if message.role == "assistant" %}{% generation %}{{ said }}{% endgeneration %}
{%- else %}{{ said }}{% endif %}{{ "\\n" }}
{%- endfor %}
{%- if add_generation_prompt %}Assistant:{% endif %}"""


def scout(*arguments):
    subprocess.run([sys.executable, "-m", "scout_env", *map(str, arguments)], check=True)


def fine_tune(model_id, data, out, bfloat16):
    from datasets import load_dataset
    from transformers import AutoModelForImageTextToText, AutoProcessor
    from trl import SFTConfig, SFTTrainer

    # One tile of 256 px is 16 tokens. By default, a frame becomes 17 tiles of 64.
    side = {"longest_edge": 256}
    processor = AutoProcessor.from_pretrained(
        model_id, do_image_splitting=False, size=side, max_image_size=side, image_seq_len=16
    )
    processor.chat_template = TEMPLATE
    model = AutoModelForImageTextToText.from_pretrained(model_id, dtype="float32")
    model.model.vision_model.requires_grad_(False)
    config = SFTConfig(
        output_dir=out.with_name("checkpoints"),
        num_train_epochs=1,
        per_device_train_batch_size=1,
        learning_rate=3e-4,
        warmup_steps=10,
        max_length=None,  # Cutting a row would part its images from their tokens.
        assistant_only_loss=True,
        gradient_checkpointing=False,
        bf16=bfloat16,
        use_cpu=not has_gpu(),
        save_steps=50,
        save_total_limit=1,
        report_to="none",
    )
    rows = load_dataset(str(data), split="train")
    trainer = SFTTrainer(model, config, train_dataset=rows, processing_class=processor)
    trainer.train(resume_from_checkpoint=any(Path(config.output_dir).glob("checkpoint-*")))
    trainer.save_model(out)


def has_gpu():
    import torch

    return torch.cuda.is_available()


@contextmanager
def served(model, bfloat16):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [sys.executable, "-m", "transformers.cli.transformers", "serve", model]
    command += ["--host", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen([*command, "--dtype", "bfloat16" if bfloat16 else "float32"]) as server:
        try:
            while not is_listening(port):
                if server.poll() is not None:
                    sys.exit("transformers serve did not start.")
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def summary(run):
    """A turn is valid if it has calls, and each is a tool's name with arguments that fit it."""
    schemas = {tool["name"]: tool["parameters"] for tool in scout_env.tool_schemas()}

    def is_valid(call):
        with suppress(KeyError, ValueError, jsonschema.ValidationError):
            jsonschema.validate(json.loads(call["arguments"]), schemas[call["name"]])
            return True
        return False

    lines = (line for log in run.glob("*/turns.jsonl") for line in log.read_bytes().splitlines())
    turns = list(map(json.loads, lines))
    valid = [turn for turn in turns if turn["calls"] and all(map(is_valid, turn["calls"]))]
    clean = [turn for turn in valid if not any("error" in each for each in turn["results"])]
    scores = scout_env.score_run(run)
    finished = scores.end_counts.get("finished", 0)
    return (
        f"{len(valid)} of {len(turns)} turns valid, {len(clean)} with no tool error; "
        f"{finished} of {len(scores.episodes)} episodes finished; "
        f"IoU {scores.all_episodes.macro['all_mean_iou']:.1%}"
    )


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--out", type=Path, default=Path("runs/smolvlm"))
parser.add_argument("--episodes", type=int, default=96, help="of the teacher, on train")
parser.add_argument("--homes", type=int, default=12, help="of validation, to evaluate on")
parser.add_argument("--tokens", type=int, default=400, help="the most in a reply")
parser.add_argument("--bfloat16", action="store_true", help="much faster, where a machine has it")
args = parser.parse_args()
teacher, data, tuned = (args.out.absolute() / name for name in ("teacher", "data", "model"))

if not (tuned / "model.safetensors").exists():
    lessons = ["--scenes", "train", "--limit", args.episodes, "--marks", "0-1000"]
    # The model's triangulations will fail, so most of the teacher's must too.
    lessons += ["--settings", json.dumps({"slips": 0.85})]
    scout("run", "--agent", "teacher", *lessons, *TASK, "--out", teacher)
    # No least score: episodes that lose both targets show how to finish with nothing to submit.
    scout("export", teacher, *CONVERSATION, "--out", data)
    fine_tune(args.model, data, tuned, args.bfloat16)

models = {"after": str(tuned), "before": args.model}
for name, model in models.items():
    with served(model, args.bfloat16) as url:
        settings = json.dumps({"max_tokens": args.tokens, "temperature": 0})
        asking = ["--model", f"openai-chat:{model}", "--base-url", url, "--settings", settings]
        homes = ["--scenes", "validation", "--limit", args.homes]
        scout("run", *asking, *homes, *TASK, *CONVERSATION, "--out", args.out / name)
for name in reversed(models):
    print(f"{name}: {summary(args.out / name)}")

"""Teaches SmolVLM the task: teacher, export, fine-tune, serve, and evaluate before and after.

pip install ".[export,vlm]" trl "transformers[serving]"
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

import scout_env

# Small episodes. Without scenery, a mug would hang in the air where its table was.
TASK = ["--target-count", 2, "--scenery", "--max-images", 8, "--max-turns", 4]
TASK += ["--extra-tool", "scout_env.extra_tools:detect_objects"]
CONVERSATION = ["--tool-format", "text", "--compact"]
# SmolVLM's format, with each reply marked so that the loss is on replies alone. The system prompt
# is left out: it is the same in every lesson, and would take a third of the training time.
TEMPLATE = """<|im_start|>
{%- for message in messages if message.role != "system" %}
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


def fine_tune(model_id, data, before, out, bfloat16):
    from datasets import load_dataset
    from transformers import AutoModelForImageTextToText, AutoProcessor
    from trl import SFTConfig, SFTTrainer

    # The tool does the seeing, so a frame is one token. By default, it is 17 tiles of 64.
    side = {"longest_edge": 64}
    processor = AutoProcessor.from_pretrained(
        model_id, do_image_splitting=False, size=side, max_image_size=side, image_seq_len=1
    )
    model = AutoModelForImageTextToText.from_pretrained(model_id, dtype="float32")
    model.save_pretrained(before)
    processor.save_pretrained(before)  # With its own template, which has the system prompt.
    processor.chat_template = TEMPLATE
    model.requires_grad_(False)
    model.model.text_model.layers.requires_grad_(True)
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
        logging_steps=10,
        save_steps=30,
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
    lines = (line for log in run.glob("*/turns.jsonl") for line in log.read_bytes().splitlines())
    turns = list(map(json.loads, lines))
    results = [result for turn in turns for result in turn["results"]]
    scores = scout_env.score_run(run)
    finished = scores.end_counts.get("finished", 0)
    return (
        f"{sum('error' not in each for each in results)} of {len(results)} calls ran; "
        f"{finished} of {len(scores.episodes)} episodes finished; "
        f"IoU {scores.all_episodes.macro['all_mean_iou']:.1%}"
    )


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--model", default="HuggingFaceTB/SmolVLM-256M-Instruct")
parser.add_argument("--out", type=Path, default=Path("runs/smolvlm"))
parser.add_argument("--episodes", type=int, default=180, help="of the teacher, on train")
parser.add_argument("--homes", type=int, default=56, help="of validation, to evaluate on")
parser.add_argument("--tokens", type=int, default=256, help="the most in a reply")
parser.add_argument("--bfloat16", action="store_true", help="much faster, where a machine has it")
args = parser.parse_args()
teacher, data = args.out / "teacher", args.out / "data"
models = {name: args.out.absolute() / f"model_{name}" for name in ("after", "before")}

if not (models["after"] / "model.safetensors").exists():
    scout("run", "--agent", "teacher", "--limit", args.episodes, *TASK, "--out", teacher)
    # No least score: episodes that lose both targets show how to finish with nothing to submit.
    scout("export", teacher, *CONVERSATION, "--out", data, "--overwrite")
    fine_tune(args.model, data, models["before"], models["after"], args.bfloat16)

last_homes = scout_env.scene_names("validation")[-args.homes :]
homes = [word for home in last_homes for word in ("--scenes", home)]
for name, model in models.items():
    with served(model, args.bfloat16) as url:
        settings = json.dumps({"max_tokens": args.tokens, "temperature": 0})
        asking = ["--model", f"openai-chat:{model}", "--base-url", url, "--settings", settings]
        scout("run", *asking, *homes, *TASK, *CONVERSATION, "--out", args.out / name)
for name in reversed(models):
    print(f"{name}: {summary(args.out / name)}")

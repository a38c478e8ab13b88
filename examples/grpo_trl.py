"""Trains a vision-language model to map `train` homes, with TRL's GRPO. Needs `pip install trl`."""

import argparse
from functools import partial

from trl import GRPOConfig, GRPOTrainer

from scout_env.bridges.trl import CHAT_TEMPLATE_KWARGS, ScoutEnvironment, make_dataset

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="a name on the Hub, or a folder; its template must call tools")
parser.add_argument("--homes", type=int, default=1000)
parser.add_argument("--group", type=int, default=8, help="episodes in each home")
parser.add_argument("--tokens", type=int, default=8192, help="for an episode, its images included")
parser.add_argument("--cpu", action="store_true")
parser.add_argument("--out", default="runs/grpo")
args = parser.parse_args()

trainer = GRPOTrainer(
    model=args.model,
    args=GRPOConfig(
        output_dir=args.out,
        num_train_epochs=1,
        num_generations=args.group,
        per_device_train_batch_size=1,
        gradient_accumulation_steps=args.group,
        max_completion_length=args.tokens,
        chat_template_kwargs=CHAT_TEMPLATE_KWARGS,
        use_cpu=args.cpu,
    ),
    train_dataset=make_dataset(args.homes),
    # A small model needs a short task, and marks best on the scale that it was trained on.
    environment_factory=partial(
        ScoutEnvironment, target_count=4, scenery=True, max_images=12, marks="0-1000", compact=True
    ),
)
trainer.train()
trainer.save_model()

"""A random vision-language model with tiny layers, made without a download."""

from importlib.resources import files

import torch
import transformers as hf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

END, PAD, IMAGE = "<|im_end|>", "<|endoftext|>", "<|image_pad|>"
_MARKERS = ["<|im_start|>", "<|vision_start|>", "<|vision_end|>", "<|video_pad|>"]
_SIDE, _PATCH = 32, 16


def save_tiny_vlm(folder):
    """LLaVA, whose processor needs no torchvision, speaking Qwen3-VL's chat format.

    Script its generation past a capture: TRL then passes `token_type_ids`, which LLaVA refuses.
    """
    processor = tiny_processor()
    processor.save_pretrained(folder)
    _model(processor.tokenizer).save_pretrained(folder)


def tiny_processor(template="qwen3_vl"):
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    by_bytes = Tokenizer(models.BPE({byte: at for at, byte in enumerate(alphabet)}, []))
    by_bytes.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    by_bytes.decoder = decoders.ByteLevel()
    by_bytes.add_special_tokens([END, PAD, IMAGE, *_MARKERS])
    return hf.LlavaProcessor(
        hf.CLIPImageProcessorPil(size={"shortest_edge": _SIDE}, crop_size=_SIDE),
        hf.PreTrainedTokenizerFast(tokenizer_object=by_bytes, eos_token=END, pad_token=PAD),
        patch_size=_PATCH,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
        image_token=IMAGE,
        chat_template=(files("trl") / f"chat_templates/{template}.jinja").read_text(),
    )


def _model(tokenizer):
    size = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 1,
    }
    config = hf.LlavaConfig(
        vision_config=hf.CLIPVisionConfig(image_size=_SIDE, patch_size=_PATCH, **size),
        text_config=hf.Qwen2Config(
            vocab_size=len(tokenizer),
            num_key_value_heads=1,
            eos_token_id=tokenizer.eos_token_id,
            **size,
        ),
        image_token_index=tokenizer.convert_tokens_to_ids(IMAGE),
        vision_feature_layer=-1,
    )
    torch.manual_seed(0)
    model = hf.LlavaForConditionalGeneration(config)
    # Random weights would sample this token, and the next pass would want an image for it.
    model.generation_config.suppress_tokens = [config.image_token_index]
    return model

"""The detector: ResNet-18 up to its third stage, and a small pyramid with outputs every 8 px."""

from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from scout_env.errors import UnavailableError
from scout_env.mapping.detectors.training.frames import CELL_PX

BACKBONE = "timm/resnet18.a1_in1k"
MAX_CATEGORIES = 1000
_WIDTH = 128
_IMAGENET_MEAN, _IMAGENET_DEVIATION = (123.7, 116.3, 103.5), (58.4, 57.1, 57.4)


class Cells(NamedTuple):
    """The network's predictions for the object in each cell. Each is (frames, rows, columns, k)."""

    logits: Tensor
    """The class logits: first the background's, then each category's."""
    centres_px: Tensor
    """The pixel of the box's centre, even if that is occluded or outside the frame."""
    sharpness: Tensor
    """(a, b, c), such that an error (x, y) in the centre is |(a x + b y, c y)| deviations."""
    sizes_px: Tensor
    """The root mean square of the box's sides, in pixels at the depth of its centre."""
    extents_m: Tensor
    """The box's longer horizontal side, its shorter one and its height."""


class Block(nn.Module):
    """A basic ResNet block. Its layers have the names that the pretrained weights use."""

    def __init__(self, before: int, after: int, stride: int = 1) -> None:
        super().__init__()
        self.conv1, self.bn1 = _normed_conv(before, after, 3, stride)
        self.conv2, self.bn2 = _normed_conv(after, after, 3)
        self.downsample = _normed_conv(before, after, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x: Tensor) -> Tensor:
        """Applies the block to features (frames, channels, height, width)."""
        change: Tensor = self.bn2(self.conv2(self.bn1(self.conv1(x)).relu_()))
        return change.add_(self.downsample(x)).relu_()


class Network(nn.Module):
    """Predicts a category, a centre and a size for the object in each cell of an image.

    Attributes:
        categories: The categories that it tells apart, in the order of their logits.
    """

    def __init__(self) -> None:
        super().__init__()
        self.categories: list[str] = []
        self.conv1, self.bn1 = _normed_conv(3, 64, 7, 2)
        self.layer1 = nn.Sequential(Block(64, 64), Block(64, 64))
        self.layer2 = nn.Sequential(Block(64, 128, 2), Block(128, 128))
        self.layer3 = nn.Sequential(Block(128, 256, 2), Block(256, 256))
        # Finding a large object's centre needs a wider receptive field than the third stage has.
        self.context = nn.Sequential(Block(256, _WIDTH, 2), Block(_WIDTH, _WIDTH))
        self.lateral3, self.lateral2 = _normed_conv(256, _WIDTH, 1), _normed_conv(128, _WIDTH, 1)
        self.merge3 = Block(_WIDTH, _WIDTH)
        self.merge2 = nn.Sequential(*_normed_conv(_WIDTH, _WIDTH, 3), nn.ReLU(inplace=True))
        self.head = nn.Sequential(*_normed_conv(_WIDTH, 2 * _WIDTH, 1), nn.ReLU(inplace=True))
        self.classes = nn.Linear(2 * _WIDTH, 1 + MAX_CATEGORIES)
        self.geometry = nn.Linear(2 * _WIDTH, 9)
        for parameter in *self.classes.parameters(), *self.geometry.parameters():
            nn.init.zeros_(parameter)

    def load_backbone(self) -> None:
        """Loads the pretrained ResNet-18 weights, and downloads them if necessary.

        Raises:
            UnavailableError: If they cannot be downloaded.
        """
        try:
            path = hf_hub_download(BACKBONE, "model.safetensors")
        except OSError as error:
            raise UnavailableError(
                f"{BACKBONE} cannot be downloaded from Hugging Face. Check the connection, or "
                f"give --no-pretrained. The cause: {error}"
            ) from error
        self.load_state_dict(load_file(path), strict=False)

    def freeze_stem(self) -> None:
        """Freezes the stem and the first stage, which saves a third of the training time."""
        for part in self.conv1, self.bn1, self.layer1:
            part.requires_grad_(False).eval()

    def freeze_norms(self) -> None:
        """Makes every batch norm use its running statistics, as it does after training."""
        self.eval()

    def forward(self, images: Tensor) -> Cells:
        """Runs on images (frames, height, width, 3) from 0 to 255, with sides divisible by 32."""
        mean, deviation = map(images.new_tensor, (_IMAGENET_MEAN, _IMAGENET_DEVIATION))
        x = self.bn1(self.conv1(((images - mean) / deviation).permute(0, 3, 1, 2)))
        fine = self.layer2(self.layer1(functional.max_pool2d(x, 3, 2, 1).relu_()))
        coarse = self.layer3(fine)
        coarse = self.merge3(self.lateral3(coarse) + _doubled(self.context(coarse)))
        features = self.head(self.merge2(self.lateral2(fine) + _doubled(coarse)))
        features = features.permute(0, 2, 3, 1)

        used = slice(1 + len(self.categories))
        logits = functional.linear(features, self.classes.weight[used], self.classes.bias[used])
        with torch.autocast(images.device.type, enabled=False):  # 16 bits are too coarse here.
            geometry = self.geometry(features.float()) / 4  # So that each step moves it less.
        offsets, shape, size, extents = geometry.split([2, 3, 1, 3], -1)
        sizes_px = 32 * size.exp()
        a, b, c = shape.split(1, -1)
        sharpness = 8 * torch.cat([a.exp(), b * ((a + c) / 2).exp(), c.exp()], -1)
        centres_px = _cell_centres(features) + offsets * sizes_px
        return Cells(
            logits, centres_px, sharpness / sizes_px.detach(), sizes_px, 0.4 * extents.exp()
        )


def _normed_conv(before: int, after: int, side: int, stride: int = 1) -> nn.Sequential:
    conv = nn.Conv2d(before, after, side, stride, side // 2, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(after))


def _doubled(features: Tensor) -> Tensor:
    doubled: Tensor = functional.interpolate(features, scale_factor=2.0, mode="bilinear")
    return doubled


def _cell_centres(features: Tensor) -> Tensor:
    ones = torch.ones_like(features[:1, :, :, 0], dtype=torch.float32)
    return CELL_PX * (torch.stack([ones.cumsum(2), ones.cumsum(1)], -1) - 0.5)

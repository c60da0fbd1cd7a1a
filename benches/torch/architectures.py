"""The models that are checked and timed, at their published sizes, with random weights."""

from collections.abc import Callable
from typing import Any

import timm
import torch
import torchvision
import transformers
from torch import Tensor, nn
from torch.nn import functional

Case = tuple[nn.Module, dict[str, Tensor]]
"""A model, and the keywords to call it with."""

TOKENS = 128


class UNet(nn.Module):
    """Four levels from 32 channels, which grow back by transposed convolution or bilinearly."""

    def __init__(self, *, bilinear: bool) -> None:
        super().__init__()
        widths = [32, 64, 128, 256, 512]
        self.down = nn.ModuleList(map(self._block, [3, *widths], widths))
        self.grow = nn.ModuleList(
            nn.Sequential(nn.Conv2d(2 * n, n, 1), nn.Upsample(scale_factor=2, mode="bilinear"))
            if bilinear
            else nn.ConvTranspose2d(2 * n, n, 2, stride=2)
            for n in widths[-2::-1]
        )
        self.up = nn.ModuleList(self._block(2 * n, n) for n in widths[-2::-1])
        self.head = nn.Conv2d(widths[0], 2, 1)

    @staticmethod
    def _block(inputs: int, outputs: int) -> nn.Module:
        layers: list[nn.Module] = []
        for channels in (inputs, outputs):
            convolution = nn.Conv2d(channels, outputs, 3, padding=1, bias=False)
            layers += [convolution, nn.BatchNorm2d(outputs), nn.ReLU()]
        return nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        skips = [self.down[0](x)]
        for block in self.down[1:]:
            skips.append(block(functional.max_pool2d(skips[-1], 2)))
        x = skips.pop()
        for grow, block in zip(self.grow, self.up, strict=True):
            x = block(torch.cat([skips.pop(), grow(x)], 1))
        return self.head(x)


def _vision(make: Callable[..., nn.Module], *args: Any, size: int = 224, **kwargs: Any) -> Any:
    return lambda: (make(*args, **kwargs), {"x": torch.randn(1, 3, size, size)})


def _text(model: nn.Module, vocabulary: int, **more: Tensor) -> Case:
    """The last tokens are padding, so that the mask matters."""
    mask = (torch.arange(TOKENS) < TOKENS - 9).long().unsqueeze(0)
    ids = torch.randint(vocabulary, (1, TOKENS))
    return model, {"input_ids": ids, "attention_mask": mask, **more}


def _t5_small() -> Case:
    config = transformers.T5Config(use_cache=False)
    answer = torch.randint(config.vocab_size, (1, 32))
    model = transformers.T5ForConditionalGeneration(config)
    return _text(model, config.vocab_size, decoder_input_ids=answer)


def _llama() -> Case:
    """The shape of SmolLM2-135M, whose nine query heads share three of keys."""
    config = transformers.LlamaConfig(
        vocab_size=49152,
        hidden_size=576,
        intermediate_size=1536,
        num_hidden_layers=30,
        num_attention_heads=9,
        num_key_value_heads=3,
        tie_word_embeddings=True,
    )
    return _text(transformers.LlamaForCausalLM(config), config.vocab_size)


def _whisper_tiny_encoder() -> Case:
    model = transformers.WhisperModel(transformers.WhisperConfig()).encoder
    return model, {"input_features": torch.randn(1, 80, 3000)}


ARCHITECTURES: dict[str, Callable[[], Case]] = {
    "mobilenet_v3_large": _vision(torchvision.models.mobilenet_v3_large),
    "efficientnet_b0": _vision(timm.create_model, "efficientnet_b0"),
    "resnet50": _vision(torchvision.models.resnet50),
    "convnext_tiny": _vision(timm.create_model, "convnext_tiny"),
    "vit_small": _vision(timm.create_model, "vit_small_patch16_224"),
    "swin_tiny": _vision(timm.create_model, "swin_tiny_patch4_window7_224"),
    "unet": _vision(UNet, size=256, bilinear=False),
    "unet_bilinear": _vision(UNet, size=256, bilinear=True),
    "bert_base": lambda: _text(transformers.BertModel(transformers.BertConfig()), 30522),
    "gpt2": lambda: _text(transformers.GPT2LMHeadModel(transformers.GPT2Config()), 50257),
    "t5_small": _t5_small,
    "llama_135m": _llama,
    "whisper_tiny_encoder": _whisper_tiny_encoder,
}


@torch.no_grad()
def enliven(model: nn.Module, inputs: dict[str, Tensor]) -> None:
    """Fresh models have zero biases, unit statistics and tiny layer scales, which hide errors."""
    for name, parameter in model.named_parameters():
        if name.endswith("bias"):
            parameter.normal_(0, 0.1)
        elif parameter.squeeze().dim() == 1:
            parameter.uniform_(0.5, 1.0)
    # The statistics of real activations keep the signal alive through a deep network.
    model.eval()
    norms = [it for it in model.modules() if isinstance(it, nn.BatchNorm2d)]
    if norms:
        for norm in norms:
            norm.train().momentum = 1.0
        model(**{name: torch.cat([x, torch.randn_like(x)]) for name, x in inputs.items()})
        for norm in norms:
            norm.eval().running_var += 0.1 * norm.running_var.mean()


def build(name: str) -> Case:
    torch.manual_seed(0)
    model, inputs = ARCHITECTURES[name]()
    enliven(model, inputs)
    return model, inputs

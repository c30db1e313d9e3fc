"""What the networks are trained to minimise."""

import torch
from torch import Tensor
from torch.nn import functional as F

from pose_ros.networks.decoding import ABSENT_LOGIT, box_distances, detection_logits, target_sigma


def softmax_loss(logits: Tensor, targets: Tensor, input_height: int, taught: Tensor | None = None) -> Tensor:
    """Cross-entropy over every cell plus one more outcome, "not to be seen", against a Gaussian at the joint.

    `targets` is (batch, joints, 4): x, y, presence, weight. `taught` maps take the Gaussian's place by their sum.
    """
    sigma = target_sigma(input_height)
    across, down = (exponents.softmax(-1) for exponents in _log_gaussians(logits, targets, input_height, sigma))
    relative = logits - ABSENT_LOGIT
    at_joint = ((relative * across[:, :, None]).sum(-1) * down).sum(-1)
    if taught is not None:
        at_joint = at_joint * (1 - taught.sum((2, 3))) + (relative * taught).sum((2, 3))
    anywhere, presence = relative.flatten(2).logsumexp(-1), targets[..., 2]
    whether = F.softplus(anywhere) - presence * anywhere
    # A hidden joint's place counts for more than its presence alone would give it.
    where = presence * (2 - presence) * (anywhere - at_joint)
    return (targets[..., 3] * (whether + where)).mean()


def mse_loss(heatmaps: Tensor, targets: Tensor, input_height: int, sigma: float) -> Tensor:
    """The papers' loss: squared error against a Gaussian of height 1, for labelled joints only."""
    across, down = (exponents.exp() for exponents in _log_gaussians(heatmaps, targets, input_height, sigma))
    errors = (heatmaps - down[..., None] * across[:, :, None]).square().mean((2, 3))
    return (targets[..., 3] * (targets[..., 2] > 0) * errors).mean()


def _log_gaussians(maps: Tensor, targets: Tensor, input_height: int, sigma: float) -> list[Tensor]:
    """Over the maps' columns, and over their rows. `sigma` is in input pixels."""
    stride = input_height / maps.shape[2]
    middles = [(torch.arange(cells, device=maps.device) + 0.5) * stride - 0.5 for cells in maps.shape[:1:-1]]
    return [-0.5 * ((middles[axis] - targets[..., axis, None]) / sigma) ** 2 for axis in range(2)]


def detection_loss(maps: Tensor, targets: Tensor) -> Tensor:
    """Generalised IoU for the boxes, and a focal loss that teaches each score to be its box's IoU."""
    logits, predicted = detection_logits(maps), box_distances(maps)
    true, person, background = targets[:, :4], targets[:, 4], targets[:, 5]

    def area(distances: Tensor) -> Tensor:
        return (distances[:, 0] + distances[:, 2]) * (distances[:, 1] + distances[:, 3])

    shared, hull = area(torch.minimum(predicted, true)), area(torch.maximum(predicted, true))
    union = area(predicted) + area(true) - shared
    overlap = shared / union
    box_loss = person * (2 - overlap - union / hull)

    quality = overlap.detach() * (person > 0)
    focus = (logits.sigmoid() - quality) ** 2
    score_loss = F.binary_cross_entropy_with_logits(logits, quality, reduction="none") * focus
    return (2 * box_loss + (2 * person + background) * score_loss).sum() / person.sum().clamp(min=len(maps))

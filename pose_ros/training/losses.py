"""What the networks are trained to minimise."""

import torch
from torch import Tensor
from torch.nn import functional as F

from pose_ros.networks.decoding import ABSENT_LOGIT, box_distances, detection_logits, target_sigma


def heatmap_loss(logits: Tensor, targets: Tensor, input_height: int) -> Tensor:
    """Cross-entropy over every cell plus one more outcome, "not to be seen", against a Gaussian at the joint.

    `targets` is (batch, joints, 4): x, y, presence, weight.
    """
    rows, columns = logits.shape[2:]
    stride = input_height / rows
    sigma = target_sigma(input_height) / stride
    x, y, presence, weight = targets.unbind(-1)

    def gaussian(centre: Tensor, cells: int) -> Tensor:
        offsets = torch.arange(cells, device=logits.device) - ((centre[..., None] + 0.5) / stride - 0.5)
        return torch.softmax(-0.5 * (offsets / sigma) ** 2, -1)

    relative = logits - ABSENT_LOGIT
    at_joint = ((relative * gaussian(x, columns)[:, :, None]).sum(-1) * gaussian(y, rows)).sum(-1)
    total = F.softplus(relative.flatten(2).logsumexp(-1))
    return (weight * (total - presence * at_joint)).mean()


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

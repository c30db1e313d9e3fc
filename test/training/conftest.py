import numpy as np
import pytest
import torch
from labelled import write_data

from pose_ros.training.formats import read_annotations

torch.set_num_threads(1)


@pytest.fixture
def data_options(tmp_path, pipeline, photo):
    keypoints = pipeline.estimator.estimate(photo, np.array([[10.0, 15, 505, 510]]))[0]
    return write_data(tmp_path, photo, keypoints, [10, 15, 495, 495])


@pytest.fixture
def data(tmp_path, data_options):
    return read_annotations(tmp_path / "data.json", tmp_path)

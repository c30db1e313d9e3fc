# For --start with the result of uvit-n-3.
network: uvit-n
stages:
  - {size: [192, 144], steps: 6400}
  - {size: [224, 160], steps: 4000}
batch_size: 64
muon_rate: 0.009
adam_rate: 0.0015
seed: 3
warmup_steps: 100
weight_decay: 0.015
decay_share: 0.95
empty_share: 0.01
decoy_share: 0.07
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.5
  qsj-github/demo: 2.5
  axelcarlier/lsp: 0.5
  jurjsorinliviu/Sports-Type-Classifier: 0.7

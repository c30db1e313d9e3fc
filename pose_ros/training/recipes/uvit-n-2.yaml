# For --start with the result of the uvit-n recipe.
network: uvit-n
stages:
  - {size: [192, 144], steps: 9600}
batch_size: 64
muon_rate: 0.012
adam_rate: 0.002
seed: 1
weight_decay: 0.015
decay_share: 0.9
empty_share: 0.02
decoy_share: 0.07
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.5
  qsj-github/demo: 2.5
  axelcarlier/lsp: 0.5
  jurjsorinliviu/Sports-Type-Classifier: 0.7

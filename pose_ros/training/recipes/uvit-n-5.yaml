# For --start with the result of uvit-n-4. Its many decoys trade a little AP for fewer false people.
network: uvit-n
stages:
  - {size: [224, 160], steps: 700}
batch_size: 64
muon_rate: 0.0008
adam_rate: 0.0002
seed: 4
warmup_steps: 30
weight_decay: 0.015
decay_share: 0.95
empty_share: 0.01
decoy_share: 0.16
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 1.8
  nsimsiri/Image-Captioning: 2.5
  qsj-github/demo: 2.5
  axelcarlier/lsp: 0.5
  jurjsorinliviu/Sports-Type-Classifier: 0.7

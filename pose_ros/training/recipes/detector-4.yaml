# For --start with the result of detector-3.
network: detector
stages:
  - {size: [320, 320], steps: 8000}
  - {size: [384, 384], steps: 2600}
model_size: [384, 512]
batch_size: 24
muon_rate: 0.004
seed: 3
warmup_steps: 100
decay_share: 0.9
adam_rate: 0.0008
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 2.5
  nsimsiri/Image-Captioning: 4
  qsj-github/demo: 5
  axelcarlier/lsp: 0.3
  jurjsorinliviu/Sports-Type-Classifier: 0.6

# For --start with the result of detector-2. At this size it learns people who fill the frame.
network: detector
stages:
  - {size: [384, 384], steps: 700}
model_size: [384, 512]
batch_size: 24
muon_rate: 0.0015
seed: 2
warmup_steps: 20
decay_share: 0.8
adam_rate: 0.0003
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 2.5
  nsimsiri/Image-Captioning: 4
  qsj-github/demo: 5
  axelcarlier/lsp: 0.3
  jurjsorinliviu/Sports-Type-Classifier: 0.6

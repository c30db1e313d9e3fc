# For --start with the result of the detector recipe.
network: detector
stages:
  - {size: [256, 256], steps: 10400}
model_size: [384, 512]
batch_size: 24
muon_rate: 0.005
seed: 1
decay_share: 0.8
adam_rate: 0.001
hold_out_empty: 5
source_weights:
  DoDucDat642004/data_image_caption: 2.5
  nsimsiri/Image-Captioning: 4
  qsj-github/demo: 5
  axelcarlier/lsp: 0.3
  jurjsorinliviu/Sports-Type-Classifier: 0.6

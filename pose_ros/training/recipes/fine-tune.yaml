# For --start with a pose network, on a few hundred to a few thousand people of your own.
stages:
  - {size: [224, 160], steps: 1000}
batch_size: 32
muon_rate: 0.002
adam_rate: 0.0003

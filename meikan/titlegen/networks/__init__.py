"""The three presets' networks. Each learns from examples and drafts titles for them."""

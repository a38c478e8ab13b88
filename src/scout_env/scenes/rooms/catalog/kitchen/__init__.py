"""Kitchen furniture, appliances, tableware and food."""

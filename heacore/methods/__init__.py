"""The two papers: MTL-AMWO, and symbolic-regression domain adaptation."""

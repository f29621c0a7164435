"""The parts of a radio map. docs/field-model.md describes each."""

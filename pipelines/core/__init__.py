"""What every stage shares: frames, sightings, events, the vocabulary and a hand's geometry."""

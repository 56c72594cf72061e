name: Twin
steps: []

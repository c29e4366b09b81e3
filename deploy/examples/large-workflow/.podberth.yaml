# Far below the default of 128Ki, so that the example can stay short.
maxObjectSize: 1Ki

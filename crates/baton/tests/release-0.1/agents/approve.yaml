actions:
- {kind: InvokeFunctionTool, id: clock, functionName: current_time, requireApproval: true, output: {result: now, autoSend: false}}
- {kind: SendActivity, id: tell, activity: '=If(IsBlank(now), "no time", "told the time")'}

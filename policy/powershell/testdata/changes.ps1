# Runs each line of a JSON list. Each starts by changing to a folder of its own.
param($In, $Out)

foreach ($line in [IO.File]::ReadAllText($In) | ConvertFrom-Json -DateKind String) { Invoke-Expression $line | Out-Null }
[IO.File]::WriteAllText($Out, 'true')

import { Button, Checkbox, FormControlLabel, MenuItem, Stack, Step, StepLabel, Stepper, TextField, Typography } from "@mui/material";
import { useState } from "react";

const steps = [
  { name: "Contact", rules: { email: [/^\S+@\S+\.\S+$/, "Enter a valid email address"], member: [/^GC-\d{4}$/, "Must look like GC-1234"] } },
  { name: "Seeds", rules: { crop: [/./, "Choose a crop"], packets: [/^([5-9]|1\d)$/, "Must be between 5 and 19"] } },
  { name: "Review", rules: { terms: [/^yes$/, "Required"] } },
];

// Planted: placing the order calls a function that does not exist.
export function Wizard() {
  const [step, setStep] = useState(0);
  const [order, setOrder] = useState({});
  const [errors, setErrors] = useState({});
  const next = (event) => {
    event.preventDefault();
    const broken = Object.entries(steps[step].rules).filter(([name, [pattern]]) => !pattern.test(order[name] ?? ""));
    setErrors(Object.fromEntries(broken.map(([name, [, message]]) => [name, message])));
    if (broken.length > 0) return;
    if (step < steps.length - 1) setStep(step + 1);
    else order.dispatchSeeds();
  };
  const bind = (name) => ({
    value: order[name] ?? "",
    error: name in errors,
    helperText: errors[name],
    onChange: (event) => setOrder({ ...order, [name]: event.target.value }),
  });
  const agree = <Checkbox checked={order.terms === "yes"} onChange={(_, on) => setOrder({ ...order, terms: on ? "yes" : "" })} />;
  return (
    <Stack component="form" noValidate spacing={2} onSubmit={next} sx={{ maxWidth: 480 }}>
      <Typography variant="h4" component="h1">Order seeds</Typography>
      <Stepper activeStep={step}>
        {steps.map(({ name }) => <Step key={name}><StepLabel>{name}</StepLabel></Step>)}
      </Stepper>
      {step === 0 && <TextField label="Email" {...bind("email")} />}
      {step === 0 && <TextField label="Membership" {...bind("member")} />}
      {step === 1 && (
        <TextField select label="Crop" {...bind("crop")}>
          {["Beans", "Kale", "Leeks"].map((name) => <MenuItem key={name} value={name}>{name}</MenuItem>)}
        </TextField>
      )}
      {step === 1 && <TextField label="Packets" {...bind("packets")} />}
      {step === 2 && <FormControlLabel label="I accept the terms" control={agree} />}
      <Stack direction="row">
        <Button disabled={step === 0} onClick={() => setStep(step - 1)}>Back</Button>
        <Button type="submit">{step < steps.length - 1 ? "Next" : "Place order"}</Button>
      </Stack>
    </Stack>
  );
}

actions: [{kind: SendActivity, id: tie, activity: 'A {inputs.what} parcel.'}]
